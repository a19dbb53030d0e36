"""Invented classes of independent students, with copies planted among them."""

# ruff: noqa: E501  (a line of OWN_WAYS is one statement, with all its variations)

import ast
import random
import re
import textwrap
import time
from functools import cache
from itertools import combinations

import pytest

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import bundled
from gnnlab.authoring.handout import answer_cells
from gnnlab.authoring.solution import answer_code
from gnnlab.grading.similarity import MOST_PAIRS, similar_pairs

# Bodies that the detector is never told of. Each student picks one side of every «a ¦ b».
OWN_WAYS = {
    "03-gcn": {
        "q1": """
            n = «A.shape[0] ¦ len(A)»
            At = «A + np.eye(n) ¦ np.identity(n) + A ¦ A.astype(float) + np.diag(np.ones(n))»
            d = «At.sum(1) ¦ np.sum(At, axis=1) ¦ At @ np.ones(n)»
            D = np.diag(«1 / np.sqrt(d) ¦ d ** -0.5 ¦ np.power(d, -0.5)»)
            return «D @ At @ D ¦ D.dot(At).dot(D) ¦ np.matmul(D, np.matmul(At, D))»
            ---
            out = «np.zeros(A.shape) ¦ np.zeros_like(A, dtype=float)»
            deg = «[sum(row) + 1 for row in A] ¦ A.sum(axis=0) + 1»
            for i in range(«len(A) ¦ A.shape[0]»):
                for j in range(len(deg)):
                    w = «1 if i == j else A[i, j] ¦ A[i][j] + (i == j)»
                    out[i, j] = w / «np.sqrt(deg[i] * deg[j]) ¦ (deg[i] * deg[j]) ** 0.5»
            return out""",
        "q2": """
            d = «np.sum(A, axis=1) + 1 ¦ (A + np.eye(len(A))).sum(1) ¦ 1 + A.sum(axis=0)»
            v = «np.sqrt(d / d.sum()) ¦ np.sqrt(d) / np.sqrt(np.sum(d)) ¦ (d / sum(d)) ** 0.5»
            P = «np.outer(v, v) ¦ v[:, None] * v[None, :] ¦ v.reshape(-1, 1) @ v.reshape(1, -1)»
            return «P @ H ¦ np.dot(P, H)»
            ---
            values, vectors = np.linalg.eigh(gcn_propagation_matrix(A))
            top = «vectors[:, -1:] ¦ vectors[:, [np.argmax(values)]]»
            return «top @ (top.T @ H) ¦ top.dot(top.T).dot(H)»""",
        "q3": """
            Z = «A_hat @ H @ W ¦ np.dot(A_hat, np.dot(H, W))» + b
            return «np.maximum(0, Z) ¦ np.where(Z > 0, Z, 0) ¦ Z * (Z > 0) ¦ Z.clip(min=0)»""",
        "q6": """
            result = []
            for M in «A ¦ A.astype(float)»:
                if add_self_loops:
                    M = M + «np.eye(len(M)) ¦ np.identity(M.shape[0])»
                d = «M.sum(1) ¦ np.sum(M, axis=1)»
                s = «np.array([x ** -0.5 if x else 0 for x in d]) ¦ (d > 0) / np.sqrt(d + (d == 0))»
                result.append(«np.diag(s) @ M @ np.diag(s) ¦ M * np.outer(s, s)»)
            return «np.stack(result) ¦ np.array(result)»
            ---
            M = «A.astype(float) ¦ np.array(A, dtype=float) ¦ A * 1.0»
            if add_self_loops:
                M += «np.eye(A.shape[1]) ¦ np.eye(M.shape[2])[None]»
            d = «M.sum(axis=2, keepdims=True) ¦ np.sum(M, -1)[..., None]»
            s = «np.where(d > 0, 1 / np.sqrt(d), 0) ¦ np.nan_to_num(d ** -0.5, posinf=0)»
            return s * M * «s.transpose(0, 2, 1) ¦ np.swapaxes(s, 1, 2)»""",
        "q7": """
            dims = «[input_dim] + hidden_dims ¦ [input_dim] + list(hidden_dims)»
            if «num_classes is not None ¦ num_classes»:
                «dims.append(num_classes) ¦ dims += [num_classes]»
            Ws = []
            for a, b in «zip(dims, dims[1:]) ¦ zip(dims[:-1], dims[1:]) ¦ pairwise(dims)»:
                r = «np.sqrt(6 / (a + b)) ¦ (6.0 / (a + b)) ** 0.5»
                Ws.append(«rng.uniform(-r, r, size=(a, b)) ¦ r * (2 * rng.random((a, b)) - 1)»)
            return «(Ws[:-1], Ws[-1]) if num_classes else (Ws, None)»
            ---
            layers, last, head = [], input_dim, None
            for size in hidden_dims:
                bound = «np.sqrt(6 / (last + size)) ¦ math.sqrt(6) / math.sqrt(last + size)»
                layers.append(rng.uniform(«-bound, bound, ¦ low=-bound, high=bound, size=»(last, size)))
                last = size
            if «num_classes is not None ¦ num_classes != None»:
                bound = «np.sqrt(6 / (last + num_classes)) ¦ (6 / (last + num_classes)) ** 0.5»
                head = rng.uniform(-bound, bound, (last, num_classes))
            return layers, head""",
        "q8": """
            out = «X ¦ X.copy() ¦ np.asarray(X)»
            for i in range(len(weights)):
                out = «A_hat @ out @ weights[i] ¦ A_hat.dot(out).dot(weights[i])»
                out = activation(out)
                if «masks is not None ¦ masks»:
                    out = «out * masks[i] / (1 - dropout) ¦ np.where(masks[i], out / (1 - dropout), 0)»
            if head is not None:
                «out = out @ head ¦ return np.dot(out, head)»
            return out""",
    },
    "05-wl-limits": {
        "q1": """
            keys = []
            for i in range(«len(A) ¦ A.shape[0]»):
                near = «np.nonzero(A[i])[0] ¦ np.where(A[i] > 0)[0] ¦ np.flatnonzero(A[i, :])»
                seen = «sorted(colours[j] for j in near) ¦ np.sort(np.array(colours)[near])»
                keys.append(«(colours[i], tuple(seen)) ¦ (colours[i], *seen)»)
            ids = «{k: c for c, k in enumerate(set(keys))} ¦ dict(zip(keys, range(len(keys))))»
            return «np.array([ids[k] for k in keys]) ¦ np.array(list(map(ids.get, keys)))»
            ---
            n, table = len(colours), «{} ¦ dict()»
            out = «np.zeros(n, dtype=int) ¦ np.empty(n, int) ¦ [0] * n»
            for v in range(n):
                bag = [colours[u] for u in range(n) if «A[v, u] ¦ A[v][u] != 0 ¦ A[u, v] > 0»]
                key = «str((colours[v], sorted(bag))) ¦ (colours[v], frozenset(Counter(bag).items()))»
                if key not in table:
                    table[key] = len(table)
                out[v] = table[key]
            return out""",
        "q2": """
            c = «np.zeros(A.shape[0], dtype=int) ¦ np.ones(len(A), int) ¦ np.array([0] * len(A))»
            for _ in range(«len(A) ¦ A.shape[0] + 1»):
                new = refine(A, c)
                if «np.unique(new).size == np.unique(c).size ¦ len(set(new)) <= len(set(c))»:
                    break
                c = new
            return c
            ---
            c, before = «np.zeros(len(A), int) ¦ np.full(A.shape[0], 0)», «0 ¦ -1»
            while «len(set(c)) != before ¦ len(np.unique(c)) > before»:
                before = «len(set(c)) ¦ len(np.unique(c))»
                c = refine(A, c)
            return c""",
        "q3": """
            n = «len(A) ¦ A.shape[0]»
            Z = np.zeros(«(n, len(B)) ¦ (A.shape[0], B.shape[0]), dtype=int»)
            U = «np.block([[A, Z], [Z.T, B]]) ¦ np.vstack([np.hstack([A, Z]), np.hstack([Z.T, B])])»
            c = stable_colours(U)
            return «c[:n], c[n:] ¦ tuple(np.split(c, [n])) ¦ c[0:n], c[n:len(c)]»""",
        "q4": """
            a, b = joint_colours(A, B)
            return «sorted(a) != sorted(b) ¦ not np.array_equal(np.sort(a), np.sort(b))»""",
        "q6": """
            s = «not np.allclose(X.sum(0), Y.sum(0)) ¦ np.abs(X.sum(0) - Y.sum(0)).max() > 1e-9»
            m = not np.allclose(«X.mean(0), Y.mean(0) ¦ np.mean(X, axis=0), np.mean(Y, axis=0)»)
            x = «not np.allclose(X.max(axis=0), Y.max(axis=0)) ¦ bool((X.max(0) != Y.max(0)).any())»
            return s, m, x
            ---
            found = []
            for f in «[np.sum, np.mean, np.max] ¦ (np.sum, np.average, np.amax)»:
                same = «np.allclose(f(X, 0), f(Y, 0)) ¦ np.isclose(f(X, axis=0), f(Y, axis=0)).all()»
                found.append(«not same ¦ False if same else True»)
            return «tuple(found) ¦ found[0], found[1], found[2]»""",
        "q8": """
            Z = «(1 + eps) * H + A @ H ¦ (A + (1 + eps) * np.eye(len(A))) @ H ¦ A.dot(H) + H + eps * H»
            Z = «Z @ W1 + b1 ¦ np.dot(Z, W1) + b1»
            «Z[Z < 0] = 0 ¦ Z = np.maximum(0, Z) ¦ Z = np.clip(Z, 0, None)»
            return «Z @ W2 + b2 ¦ np.dot(Z, W2) + b2»""",
        "q9": """
            n, d = «len(A) ¦ A.shape[0]», «A.sum(1) ¦ np.sum(A, axis=1)»
            if kind == "gin":
                own, rest = «(1 + eps) * np.ones(n) ¦ np.ones(n) + eps», «A ¦ A.copy() ¦ A * 1.0»
            elif kind == "sage":
                own = np.ones(n)
                rest = «A / np.where(d == 0, 1, d)[:, None] ¦ (A.T / d.clip(1)).T»
            else:
                own = «1 / (d + 1) ¦ (1.0 + d) ** -1»
                rest = «A / np.sqrt(np.outer(d + 1, d + 1)) ¦ A * np.outer(own, own) ** 0.5»
            return own, rest""",
    },
    "09-sampled-sage": {
        "q1": """
            lists = [[] for _ in range(n)]
            for s, t in «edge_index.T ¦ zip(*edge_index) ¦ zip(edge_index[0], edge_index[1])»:
                lists[t].append(s)
            ptr = «np.cumsum([0] + [len(x) for x in lists]) ¦ np.array([0, *map(len, lists)]).cumsum()»
            return ptr, np.array(«[s for x in lists for s in sorted(x)] ¦ sum(map(sorted, lists), [])»)
            ---
            order = «np.lexsort(edge_index) ¦ np.argsort(edge_index[1] * n + edge_index[0])»
            ptr = «np.zeros(n + 1, dtype=int) ¦ np.array([0] * (n + 1))»
            «np.add.at(ptr, edge_index[1] + 1, 1) ¦ ptr[1:] = np.bincount(edge_index[1], minlength=n)»
            return «np.cumsum(ptr) ¦ ptr.cumsum()», «edge_index[0][order] ¦ edge_index[0, order]»""",
        "q2": """
            src, dst = [], []
            for v in nodes:
                near = indices[indptr[v]:indptr[v + 1]]
                if «len(near) > fanout ¦ near.size > fanout ¦ fanout < near.shape[0]»:
                    near = «rng.choice(near, fanout, replace=False) ¦ rng.permutation(near)[:fanout]»
                «src.extend(near) ¦ src += list(near) ¦ src += near.tolist()»
                «dst.extend([v] * len(near)) ¦ dst += [v for _ in near]»
            return «np.array([src, dst], dtype=int) ¦ np.vstack((src, dst)).astype(int)»""",
        "q3": """
            agg = «np.zeros((num_targets, H.shape[1])) ¦ np.zeros_like(H[:num_targets], dtype=float)»
            for t in range(num_targets):
                near = «edge_index[0][edge_index[1] == t] ¦ [s for s, d in edge_index.T if d == t]»
                if «len(near) ¦ len(near) > 0»:
                    agg[t] = «H[near].mean(axis=0) ¦ np.mean(H[near], 0) ¦ sum(H[near]) / len(near)»
            return «np.concatenate([H[:num_targets], agg], axis=1) ¦ np.c_[H[:num_targets], agg]» @ W
            ---
            M = np.zeros((num_targets, «len(H) ¦ H.shape[0]»))
            «M[edge_index[1], edge_index[0]] = 1 ¦ np.add.at(M, tuple(edge_index[::-1]), 1)»
            M /= «np.maximum(M.sum(1, keepdims=True), 1) ¦ M.sum(axis=1).clip(1)[:, None]»
            return «np.hstack((H[:num_targets], M @ H)) @ W ¦ np.c_[H[:len(M)], M.dot(H)].dot(W)»""",
        "q4": """
            extra = sorted(«set(edge_index[0]) - set(targets) ¦ {s for s in edge_index[0] if s not in targets}»)
            nodes = «list(targets) + extra ¦ [*targets, *extra]»
            at = «{v: i for i, v in enumerate(nodes)} ¦ dict(zip(nodes, range(len(nodes))))»
            local = «[[at[v] for v in row] for row in edge_index] ¦ np.vectorize(at.get)(edge_index)»
            return np.array(nodes), «np.array(local, dtype=int) ¦ np.asarray(local).reshape(2, -1)»""",
        "q5": """
            out, now = [], «batch ¦ np.array(batch)»
            for k in «fanouts[::-1] ¦ reversed(fanouts)»:
                block = make_block(now, sample_neighbours(indptr, indices, now, k, rng))
                «out.insert(0, block) ¦ out = [block] + out»
                «now = block[0] ¦ now, _ = block»
            return out""",
        "q7": """
            nodes = «np.where(np.isin(parts, chosen))[0] ¦ np.array([i for i, p in enumerate(parts) if p in chosen])»
            at = «np.full(len(parts), -1) ¦ -np.ones(parts.shape[0], dtype=int)»
            at[nodes] = «np.arange(len(nodes)) ¦ range(nodes.size)»
            local = at[edge_index]
            keep = «(local[0] >= 0) & (local[1] >= 0) ¦ local.min(axis=0) > -1 ¦ np.all(local != -1, 0)»
            return nodes, local[:, keep]""",
        "q9": """
            edges = «set(map(tuple, edge_index.T)) ¦ set(zip(*edge_index)) ¦ {(a, b) for a, b in edge_index.T}»
            out = []
            while «len(out) < count ¦ len(out) != count»:
                u, v = «rng.integers(0, n, 2) ¦ rng.integers(n), rng.integers(n) ¦ rng.choice(n, size=2)»
                if «u != v and (u, v) not in edges ¦ not (u == v or (u, v) in edges)»:
                    out.append(«(u, v) ¦ [u, v]»)
            return «np.array(out).T ¦ np.array(out, dtype=int).reshape(-1, 2).T ¦ np.transpose(out)»""",
    },
}
HABITS = [
    "print({0})",
    "print({0}.shape)",
    "assert {0} is not None",
    "assert len({0}) > 0",
    "{0} = np.asarray({0})",
    "{0} = {0}.copy()",
]


class Exercise:
    """What the detector is told about a bundled assignment, and students to go with it."""

    def __init__(self, name):
        assignment = Assignment(bundled(), name)
        variants = [*assignment.alternatives, *assignment.mistakes]
        self.given = [cell.source for cell in assignment.handout if cell.is_code]
        self.stubs = {q: assignment.handout[i].source for q, i in answer_cells(assignment).items()}
        self.reference = {q.id: answer_code(assignment, q) for q in assignment.questions}
        self.natural = {
            q.id: [
                answer_code(assignment, q, v) for v in variants if assignment.question_of(v) is q
            ]
            for q in assignment.questions
        }
        self.ways = OWN_WAYS.get(name, {})

    def pairs(self, answers, **more):
        return similar_pairs(answers, self.given, self.reference, self.natural, **more)

    def flagged(self, answers, **more):
        return {(pair.one, pair.other) for pair in self.pairs(answers, **more)}

    def student(self, rng, originality=0.7):
        """Taste and habits last through the notebook, so like-minded students often agree."""
        taste, habit = rng.random(), rng.choice([None] * 4 + HABITS)

        def pick(options):
            return options[int((taste if rng.random() < 0.5 else rng.random()) * len(options))]

        def answer(q):
            if q not in self.ways or rng.random() > originality:
                return rng.choice([self.reference[q], self.stubs[q], *self.natural[q]])
            body = textwrap.dedent(pick(self.ways[q].split("---"))).strip()
            body = re.sub("«(.*?)»", lambda slot: pick(slot[1].split(" ¦ ")), body)
            lines = [line for step in body.splitlines() for line in spelt_out(step, habit, rng)]
            return self.stubs[q].replace("raise NotImplementedError", "\n    ".join(lines))

        return {q: answer(q) for q in self.reference}

    def independents(self, size, rng):
        return {f"student-{number:04}": self.student(rng) for number in range(size)}


exercise = cache(Exercise)


def spelt_out(line, habit, rng):
    """The line, perhaps with a call moved into a variable, perhaps followed by a habit."""
    indent = line.removesuffix(line.lstrip())
    calls = re.findall(r"(?<![\w.])(?:np\.\w+|len)\([^()]*\)", line)
    if calls and not re.search(r"\b(for|while|elif)\b", line) and rng.random() < 0.25:
        call = rng.choice(calls)
        yield f"{indent}step = {call}"
        line = line.replace(call, "step")
    yield line
    if habit and (name := re.match(r" *(\w+) = ", line)) and rng.random() < 0.3:
        yield indent + habit.format(name[1])


def disguised(answers, rng, edited=0.0):
    """Renamed, commented and laid out anew, with a statement added to a share of the answers."""

    def disguise(code):
        tree = ast.parse(code)
        names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
        new = {n.id: f"my_{rng.randrange(10**6)}" for n in names if isinstance(n.ctx, ast.Store)}
        for name in names:
            name.id = new.get(name.id, name.id)
        if rng.random() < edited:
            body = getattr(tree.body[-1], "body", tree.body)
            body.insert(rng.randrange(len(body)), ast.parse(rng.choice(HABITS).format("x")))
        text = re.sub(r'(?s)""".*?"""', '"""My own work."""', ast.unparse(tree))
        text = text.replace("(", "(\n        ").replace(" = ", "=")
        return "\n".join(f"{line}  # it's step {rng.random()}" for line in text.splitlines())

    return {q: disguise(code) for q, code in answers.items()}


def ring(task, size, rng, edited=0.0):
    source = task.student(rng, originality=1)
    return {"ring-0": source} | {
        f"ring-{n}": disguised(source, rng, edited) for n in range(1, size)
    }


@pytest.fixture(params=OWN_WAYS)
def task(request):
    return exercise(request.param)


@pytest.fixture
def gcn():
    return exercise("03-gcn")


@pytest.fixture
def rng():
    return random.Random(0)


@pytest.mark.parametrize("size", [0, 1, 2, 8, 30, 300])
def test_independent_students_are_not_flagged(task, size, rng):
    assert task.pairs(task.independents(size, rng)) == []


@pytest.mark.parametrize("size", [2, 5])
def test_disguised_copies_are_flagged_and_nobody_else(task, size, rng):
    copies = ring(task, size, rng)
    assert task.flagged(task.independents(60, rng) | copies) == set(combinations(copies, 2))


def test_most_lightly_edited_copies_are_flagged(rng):
    found = [
        task.flagged(task.independents(30, rng) | ring(task, 2, rng, edited=0.4))
        for task in [*map(exercise, OWN_WAYS)] * 10
    ]
    assert set().union(*found) == {("ring-0", "ring-1")}
    assert sum(map(len, found)) > len(found) / 2


def test_a_whole_copy_ranks_above_a_partial_one_which_names_its_questions(gcn, rng):
    source, taken = gcn.student(rng, originality=1), ["q1", "q2", "q6", "q7"]
    partial = {"a": source, "b": disguised({q: source[q] for q in taken}, rng)}
    first, second = gcn.pairs(gcn.independents(40, rng) | ring(gcn, 2, rng) | partial)
    assert (first.one, first.other) == ("ring-0", "ring-1")
    assert (second.one, second.other, second.questions) == ("a", "b", taken)


def test_copies_of_the_reference_are_flagged_even_when_it_has_spread(task, rng):
    copies = {f"copy-{n:02}": disguised(task.reference, rng) for n in range(15)}
    assert task.flagged(task.independents(45, rng) | copies) == {(name, "") for name in copies}


def test_short_answers_may_equal_the_reference(rng):
    task = exercise("05-wl-limits")
    good = task.student(rng, originality=1) | {q: task.reference[q] for q in ("q4", "q7", "q8")}
    others = {f"student-{n}": {} for n in range(200)}
    assert task.pairs(others | {"good": good}) == []


def test_values_worked_by_hand_are_no_evidence():
    reference = {f"q{n}": f"table = {[[n, 1, 0, -1]] * 8}" for n in range(5)}
    answers = {f"student-{n}": {} for n in range(50)} | {"right": reference}
    assert similar_pairs(answers, [], reference, {}) == []


def test_the_same_known_mistakes_and_untouched_stubs_are_no_evidence(task, rng):
    mistaken = {q: ways[-1] for q, ways in task.natural.items()}
    twins = {"a": mistaken, "b": mistaken, "c": task.stubs, "d": task.stubs}
    assert task.pairs(task.independents(30, rng) | twins) == []


def test_code_from_the_handout_or_that_many_share_is_no_evidence(gcn, rng):
    others, copies = gcn.independents(40, rng), ring(gcn, 2, rng)
    assert gcn.pairs(others | copies)
    given = [*gcn.given, *copies["ring-0"].values()]
    assert similar_pairs(others | copies, given, gcn.reference, gcn.natural) == []
    assert gcn.pairs(others | {f"follower-{n}": copies["ring-0"] for n in range(25)}) == []


def test_members_of_a_group_are_never_a_pair(gcn, rng):
    answers = gcn.independents(40, rng) | ring(gcn, 3, rng)
    groups = {"ring-0": "Owls", "ring-1": "Owls", "ring-2": "Larks"}
    assert gcn.flagged(answers, groups=groups) == {("ring-0", "ring-2"), ("ring-1", "ring-2")}


def test_magics_and_syntax_errors_do_not_hide_a_copy(gcn, rng):
    copies = ring(gcn, 2, rng)
    copies["ring-1"] = {
        q: f"%%time\n!ls\n{code}\n) '\0\ud800" for q, code in copies["ring-1"].items()
    }
    assert gcn.flagged(gcn.independents(40, rng) | copies) == {("ring-0", "ring-1")}


def test_the_list_is_capped_and_does_not_depend_on_the_order_of_students(gcn, rng):
    answers = gcn.independents(60, rng) | ring(gcn, 9, rng)
    pairs = gcn.pairs(answers)
    assert len(pairs) == MOST_PAIRS
    assert pairs == gcn.pairs(dict(reversed(answers.items())))


@pytest.mark.parametrize(
    "piece", ["x+", "(", " ", "\n", '"', "'''a", '"\\', "\ndef f(", "\ndef f()", "%", "a.b1 "]
)
def test_a_huge_cell_is_quick(gcn, piece):
    huge = {"q1": "x" + piece * (300_000 // len(piece))}
    start = time.process_time()
    assert gcn.pairs({"a": huge, "b": huge, "c": {}, "d": {}}) == []
    assert time.process_time() - start < 1


def test_a_thousand_students_are_quick(rng):
    task = exercise("09-sampled-sage")
    answers = task.independents(1000, rng) | {"copy": task.reference}
    start = time.process_time()
    assert task.flagged(answers) == {("copy", "")}
    assert time.process_time() - start < 4
