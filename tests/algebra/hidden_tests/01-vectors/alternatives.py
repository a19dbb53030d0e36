import math

from gnnlab.authoring import alternative


@alternative
class Hypotenuse:
    def length(x):
        return math.hypot(*x)


@alternative
class AsList:
    def unit(x):
        return [entry / math.hypot(*x) for entry in x]
