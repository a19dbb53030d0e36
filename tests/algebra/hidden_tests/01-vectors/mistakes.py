from reference.vectors import unit as right_unit

from gnnlab.authoring import mistake


@mistake("The root is missing.")
class Squared:
    def length(x):
        return x @ x


@mistake("This is the taxicab length.")
class Taxicab:
    def length(x):
        return abs(x).sum()


@mistake("This is the largest entry.")
class Largest:
    def length(x):
        return abs(x).max()


@mistake("It points the other way.")
class Reversed:
    def unit(x):
        return -right_unit(x)


@mistake("It adds up to 1 instead.")
class SumsToOne:
    def unit(x):
        return x / x.sum()


@mistake("You scaled the caller's vector.")
class InPlace:
    def unit(x):
        x /= (x @ x) ** 0.5
        return x
