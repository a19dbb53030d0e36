"""Telling an answer worked out by hand from one computed from the graph."""

from typing import Any

from gnnlab.kit import Student


def assert_by_hand(student: Student, *names: str) -> None:
    computed = student.drive(computed_from_the_graph)
    for name in names:
        assert not (isinstance(computed, list) and name in computed), (
            f"`{name}` is computed from the graph. Work it out on paper, and type the numbers."
        )


def computed_from_the_graph(namespace: dict[str, Any]) -> list[str]:
    """A driver: the variables whose value, in the cells run so far, derives from `A`."""
    import ast

    sources = ("A", "graphs", "kite")
    derived = set(sources)

    def mentions(node: ast.AST) -> bool:
        match node:
            case ast.Name(id=name):
                return name in derived
            case ast.Attribute(attr="shape") | ast.Call(func=ast.Name(id="len")):
                return False  # the graph's size is given
            case ast.Call(func=ast.Attribute(attr="zeros_like")):
                return False
        return any(map(mentions, ast.iter_child_nodes(node)))

    def assign(target: ast.expr, value: ast.expr, inherited: bool, replaces: bool) -> None:
        match target, value:
            case ast.Tuple(elts=targets), ast.Tuple(elts=values) if len(targets) == len(values):
                for one, its_value in zip(targets, values, strict=True):
                    assign(one, its_value, inherited, replaces)
            case ast.Tuple(elts=targets) | ast.List(elts=targets), _:
                for one in targets:
                    assign(one, value, inherited, replaces)
            case ast.Subscript(value=whole), _:
                assign(whole, value, inherited or mentions(target), replaces=False)
            case ast.Name(id=name), _ if inherited or mentions(value):
                derived.add(name)
            case ast.Name(id=name), _ if replaces and name not in sources:
                derived.discard(name)

    def follow(statements: list[ast.stmt], inherited: bool) -> None:
        for statement in statements:
            match statement:
                case ast.Assign(targets=targets, value=value):
                    for target in targets:
                        assign(target, value, inherited, replaces=True)
                case ast.AnnAssign(target=target, value=ast.expr() as value):
                    assign(target, value, inherited, replaces=True)
                case ast.AugAssign(target=target, value=value):
                    assign(target, value, inherited, replaces=False)
                case ast.For(target=target, iter=value, body=body):
                    assign(target, value, inherited, replaces=True)
                    follow(body, inherited)
                case ast.If(test=test, body=body, orelse=otherwise):
                    follow(body + otherwise, inherited or mentions(test))

    for cell in namespace.get("In", []):
        try:
            follow(ast.parse(cell).body, inherited=False)
        except SyntaxError:
            continue
    return sorted(derived)
