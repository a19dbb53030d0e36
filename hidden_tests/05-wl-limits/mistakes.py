from collections import Counter

import numpy as np

from course import graphs
from gnnlab.authoring import mistake
from reference.wl_limits import joint_colours, refine, stable_colours, with_edge
from reference.wl_limits import template_coefficients as right_coefficients


def numbered(signatures):
    palette = {}
    return np.array([palette.setdefault(one, len(palette)) for one in signatures])


def inboxes(A, colours):
    return [(colours[i], np.asarray(colours)[A[i] > 0].tolist()) for i in range(len(A))]


@mistake("Nodes that differ only in how often they see a colour are merged. Keep the repeats.")
class SetForMultiset:
    def refine(A, colours):
        return numbered((own, frozenset(seen)) for own, seen in inboxes(A, colours))


@mistake("Nodes of different old colours are merged. A node's own colour is in its signature.")
class OwnColourOmitted:
    def refine(A, colours):
        return numbered(tuple(sorted(seen)) for _, seen in inboxes(A, colours))


@mistake("The result depends on the order in which neighbours are numbered. A multiset has none.")
class Unsorted:
    def refine(A, colours):
        return numbered((own, tuple(seen)) for own, seen in inboxes(A, colours))


@mistake("Neighbourhoods whose colours have the same total are merged. Colours are only names.")
class ColoursAdded:
    def refine(A, colours):
        return numbered((own, sum(seen)) for own, seen in inboxes(A, colours))


@mistake("A node's own colour is mixed in with its neighbours'. The signature keeps it apart.")
class OwnColourMixedIn:
    def refine(A, colours):
        return numbered(tuple(sorted([own, *seen])) for own, seen in inboxes(A, colours))


def after_rounds(A, rounds):
    colours = np.zeros(len(A), dtype=int)
    for _ in range(rounds):
        colours = refine(A, colours)
    return colours


@mistake("These are the classes after one round, the degrees. Go on while classes still split.")
class OneRound:
    def stable_colours(A):
        return after_rounds(A, 1)


@mistake("You stop after three rounds. Differences can take longer to spread along a path.")
class ThreeRounds:
    def stable_colours(A):
        return after_rounds(A, 3)


@mistake("You stop after ten rounds, though a long path needs more. Stop when no class splits.")
class TenRounds:
    def stable_colours(A):
        return after_rounds(A, 10)


@mistake("You stop after n / 2 rounds. That is enough for a path, but some graphs need nearly n.")
class HalfAsManyRoundsAsNodes:
    def stable_colours(A):
        return after_rounds(A, len(A) // 2)


@mistake("Every node has a colour of its own. Classes never merge, so all must start with one.")
class StartsFromNodeNumbers:
    def stable_colours(A):
        return refine(A, np.arange(len(A)))


@mistake("Each graph has its own palette, so equal numbers mean nothing. Refine the two as one.")
class SeparatePalettes:
    def joint_colours(A, B):
        return stable_colours(A), stable_colours(B)


@mistake("The graphs never share a colour. Nodes that look alike must, whichever graph has them.")
class PalettesKeptApart:
    def joint_colours(A, B):
        first = stable_colours(A)
        return first, stable_colours(B) + max(first) + 1


@mistake("You stop once each graph alone is stable. A class can still split between the graphs.")
class StopsPerGraph:
    def joint_colours(A, B):
        n, union = len(A), graphs.disjoint(A, B)
        colours = np.zeros(len(union), dtype=int)
        while True:
            new = refine(union, colours)
            if all(len(set(new[p])) == len(set(colours[p])) for p in (slice(n), slice(n, None))):
                return colours[:n], colours[n:]
            colours = new


@mistake("You cut the colours in the middle. The graphs may have different numbers of nodes.")
class CutInTheMiddle:
    def joint_colours(A, B):
        colours = stable_colours(graphs.disjoint(A, B))
        return colours[: len(colours) // 2], colours[len(colours) // 2 :]


@mistake("These verdicts come from a palette for each graph. Counts compare only on a joint one.")
class HistogramsOfSeparatePalettes:
    def wl_distinguishes(A, B):
        return Counter(stable_colours(A)) != Counter(stable_colours(B))


@mistake("Graphs with the same colours in different numbers are tied. Count each colour.")
class ComparesSets:
    def wl_distinguishes(A, B):
        first, second = joint_colours(A, B)
        return set(first) != set(second)


@mistake("A graph differs from itself renumbered. Compare counts of colours, not node by node.")
class ComparesNodeByNode:
    def wl_distinguishes(A, B):
        return not np.array_equal(*joint_colours(A, B))


@mistake("Graphs whose classes have the same sizes are tied. It matters which colour has which.")
class ComparesClassSizes:
    def wl_distinguishes(A, B):
        first, second = (sorted(Counter(colours).values()) for colours in joint_colours(A, B))
        return first != second


@mistake("The verdict is reversed. True means that the test tells the graphs apart.")
class Reversed:
    def wl_distinguishes(A, B):
        first, second = joint_colours(A, B)
        return sorted(first) == sorted(second)


@mistake("This is the notebook's pair. Yours must be connected, with degrees that are not equal.")
class TheGivenPair:
    twin_A = graphs.cycle(6)
    twin_B = graphs.disjoint(graphs.cycle(3), graphs.cycle(3))


@mistake("These are one graph, numbered in two ways. Twins must really differ, say in a cycle.")
class OneGraphTwice:
    twin_A = with_edge(graphs.cycle(6), 0, 3)
    twin_B = with_edge(graphs.cycle(6), 1, 4)


@mistake("Equal degrees survive only the first round. The neighbours' degrees must match too.")
class OnlyDegreesMatch:
    twin_A = with_edge(graphs.cycle(6), 0, 3)
    twin_B = with_edge(graphs.cycle(6), 0, 2)


@mistake("1-WL ties these, but they are regular. Change both alike, so that some degrees differ.")
class BothRegular:
    twin_A = 1 - np.eye(6) - graphs.cycle(6)
    twin_B = 1 - np.eye(6) - graphs.disjoint(graphs.cycle(3), graphs.cycle(3))


@mistake("You aggregate all entries into one number. Each feature is aggregated by itself.")
class AllEntriesAtOnce:
    def separated_by(X, Y):
        return tuple(f(X) != f(Y) for f in (np.sum, np.mean, np.max))


@mistake("You ask that every feature differs. One is enough to tell two vectors apart.")
class EveryFeatureMustDiffer:
    def separated_by(X, Y):
        return tuple((f(X, axis=0) != f(Y, axis=0)).all() for f in (np.sum, np.mean, np.max))


@mistake("You let the sum separate whatever mean or max does. On raw numbers it can fail alone.")
class SumAssumedStrongest:
    def separated_by(X, Y):
        differ = [(f(X, axis=0) != f(Y, axis=0)).any() for f in (np.sum, np.mean, np.max)]
        return any(differ), differ[1], differ[2]


@mistake("Your maximum is never below 0. The largest of some negative numbers is negative.")
class MaxStartsAtZero:
    def separated_by(X, Y):
        first, second = ([Z.sum(0), Z.mean(0), Z.max(0, initial=0)] for Z in (X, Y))
        return tuple((a != b).any() for a, b in zip(first, second, strict=True))


@mistake("Consecutive codes collide: 1 + 1 = 2. Each must be out of reach of the smaller ones.")
class ConsecutiveCodes:
    def colour_codes(num_colours, max_size):
        return np.arange(1, num_colours + 1)


@mistake("Powers of 2 identify a set. In a multiset a colour can repeat, and then they collide.")
class PowersOfTwo:
    def colour_codes(num_colours, max_size):
        return 2 ** np.arange(num_colours)


@mistake("The base is too small by one: `max_size` copies of a colour add up to the next code.")
class BaseOneTooSmall:
    def colour_codes(num_colours, max_size):
        return max_size ** np.arange(num_colours)


@mistake("A decimal digit counts only up to 9, and a colour can occur more often than that.")
class PowersOfTen:
    def colour_codes(num_colours, max_size):
        return 10 ** np.arange(num_colours)


def mlp(Z, W1, b1, W2, b2):
    return np.maximum(Z @ W1 + b1, 0) @ W2 + b2


@mistake("You average the neighbours, which forgets how many there are. GIN adds them up.")
class MeanOfNeighbours:
    def gin_layer(A, H, eps, W1, b1, W2, b2):
        return mlp((1 + eps) * H + A @ H / np.maximum(A.sum(axis=1), 1)[:, None], W1, b1, W2, b2)


@mistake("A node's own features are weighted by eps. The weight is 1 + eps.")
class EpsAlone:
    def gin_layer(A, H, eps, W1, b1, W2, b2):
        return mlp(eps * H + A @ H, W1, b1, W2, b2)


@mistake("A node's own features count 2 + eps times. GIN adds no loops: 1 + eps does that job.")
class SelfTwice:
    def gin_layer(A, H, eps, W1, b1, W2, b2):
        return mlp((1 + eps) * H + (A + np.eye(len(A))) @ H, W1, b1, W2, b2)


@mistake("You apply the MLP to each node and then add. GIN adds first.")
class MlpBeforeSum:
    def gin_layer(A, H, eps, W1, b1, W2, b2):
        Z = mlp(H, W1, b1, W2, b2)
        return (1 + eps) * Z + A @ Z


@mistake("Negative outputs are cut to 0. The only ReLU is between the MLP's two linear maps.")
class ReluAtTheEnd:
    def gin_layer(A, H, eps, W1, b1, W2, b2):
        return np.maximum(mlp((1 + eps) * H + A @ H, W1, b1, W2, b2), 0)


@mistake("For GCN your s is 1. The loop is normalised like any other edge, at both of its ends.")
class GcnSelfUnscaled:
    def template_coefficients(A, kind, eps):
        s, M = right_coefficients(A, kind, eps)
        return np.ones(len(A)) if kind == "gcn" else s, M


@mistake("For GCN the loops are still on the diagonal of M, so they count twice. They go in s.")
class GcnLoopsInM:
    def template_coefficients(A, kind, eps):
        s, M = right_coefficients(A, kind, eps)
        return s, M + np.diag(s) if kind == "gcn" else M


@mistake("For GraphSAGE you divide by the sender's degree. A mean divides by the receiver's.")
class SageByColumns:
    def template_coefficients(A, kind, eps):
        s, M = right_coefficients(A, kind, eps)
        return s, M.T


@mistake("For GraphSAGE an isolated node divides 0 by 0. The mean over no neighbours is 0.")
class SageDividesByZero:
    def template_coefficients(A, kind, eps):
        s, M = right_coefficients(A, kind, eps)
        return s, A / A.sum(axis=1, keepdims=True) if kind == "sage" else M


@mistake("For GIN your s is eps. A node's own features have the weight 1 + eps.")
class GinEpsAlone:
    def template_coefficients(A, kind, eps):
        s, M = right_coefficients(A, kind, eps)
        return s - (kind == "gin"), M
