"""One walk of the rules' statements and expressions."""

# ruff: noqa: N802

import ast
import operator
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from math import inf
from typing import Any

from ludometer.rules.compiler import functions, library, operations
from ludometer.rules.compiler.arithmetic import Operator, narrowed
from ludometer.rules.compiler.calls import Calls, Closure
from ludometer.rules.compiler.flow import (
    FALSE,
    NONE,
    TRUE,
    UNBOUND,
    Const,
    Line,
    Loop,
    Narrowed,
    Path,
    Value,
    Word,
)
from ludometer.rules.compiler.operations import Body, Stream, iterate, negated, truth, unpack
from ludometer.rules.compiler.sources import Definition, file_of, local_names
from ludometer.rules.compiler.types import Kind, RefusalError, Type
from ludometer.rules.compiler.words import (
    Scalar,
    append,
    kind_of,
    new_list,
    split,
    tabulate,
    tuple_of,
)
from ludometer.rules.declarations import Place

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
# The paths on which a test holds, and those on which it does not.
Sides = tuple[list[Path], list[Path]]

_OPERATORS: dict[type, Operator] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
}
_OPPOSITES: dict[type, type] = {
    ast.Lt: ast.GtE,
    ast.LtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.Is: ast.IsNot,
}
_OPPOSITES |= {other: one for one, other in _OPPOSITES.items()}
_MIRRORED: dict[type, type] = {ast.Lt: ast.Gt, ast.LtE: ast.GtE, ast.Gt: ast.Lt, ast.GtE: ast.LtE}

_NOT_COMPILED = "this kind of Python is not compiled. Write it with if, for and while."
_INSTEAD: dict[type, str] = {
    ast.Try: "try is not compiled. Test with an if first.",
    ast.With: "with is not compiled. Open files in __init__.",
    ast.Global: "a global variable cannot change during play. Declare a slot in __init__.",
    ast.Import: "put imports at the top of the file.",
    ast.ImportFrom: "put imports at the top of the file.",
    ast.ClassDef: "put classes at the top of the file.",
    ast.Starred: "* is compiled only in a call, a list, a tuple or an assignment.",
    ast.Slice: "a slice must stand alone, as in row[1:]. For a column, use a comprehension.",
}
_ITERATORS = ("zip", "enumerate", "reversed", "map", "filter")
_IN_SECRET = {"choose": "secret=True", "roll": "seen_by=player", "draw": "to= a hidden pile"}


class Walk(Calls):
    """A method `_Name` compiles each kind of node. Those of expressions return their value."""

    def walk(self, node: ast.stmt | ast.expr) -> Any:
        outside = self.place, self.line
        self.place = self.frame.key, id(node)
        if not self.frame.is_library:
            self.line = Line(file_of(self.frame.function), node.lineno)
        if not (compile_node := getattr(self, f"_{type(node).__name__}", None)):
            raise RefusalError(_INSTEAD.get(type(node), _NOT_COMPILED))
        result = compile_node(node)
        self.place, self.line = outside
        return result

    def run(self, node: Definition) -> Value | None:
        if isinstance(node, ast.Lambda):
            return self.walk(node.body)  # type: ignore[no-any-return]
        self._block(node.body)
        return None

    def _block(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            self.walk(statement)

    def follow(self, paths: Sequence[Path], walk: Callable[[], Value | None]) -> list[Path]:
        outside = self.place, self.line, self.frame
        ends = super().follow(paths, walk)
        self.place, self.line, self.frame = outside
        return ends

    # Statements

    def _Expr(self, node: ast.Expr) -> None:
        self.walk(node.value)

    def _Pass(self, node: ast.Pass | ast.Nonlocal) -> None:
        """`local_names` has already seen to a nonlocal."""

    _Nonlocal = _Pass

    def _Assign(self, node: ast.Assign) -> None:
        value = self.walk(node.value)
        match node.value, node.targets:
            case ast.Call(ast.Name(name)), [ast.Name()] if name in _ITERATORS:
                # Of constants it has been listed, and could then be read twice.
                value = self.call(iter, value) if isinstance(value, Const) else value
        for target in node.targets:
            if isinstance(target, ast.Name) and _adds_to(node.value, target.id):
                self.memory.counters.add(self.frame.variable(target.id))
            self._assign(target, value)
            self._require_secrecy(target, node.value)

    def _require_secrecy(self, holder: ast.expr, source: ast.expr) -> None:
        """A secret that all were shown on its way would make for another game, without a word."""
        while isinstance(holder, ast.Subscript):
            holder = holder.value
        match holder, source:
            case (
                ast.Attribute(ast.Name("self"), name),
                ast.Call(ast.Attribute(ast.Name("self"), how), keywords=keywords),
            ) if how in _IN_SECRET and all(own.arg == "among" for own in keywords):
                place = vars(self.rules).get(name)
                if isinstance(place, Place) and place.declaration.seen_by != "all":
                    raise RefusalError(
                        f"self.{name} is hidden, but all players see this {how}. To hide it, give "
                        f"{_IN_SECRET[how]}. If all should see it, put it in a variable first."
                    )

    def _AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self._assign(node.target, self.walk(node.value))

    def _assign(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(name):
                self.variables[self.frame.variable(name)] = value
            case ast.Tuple(targets) | ast.List(targets):
                for own, part in zip(targets, self._parts(targets, value), strict=True):
                    self._assign(own.value if isinstance(own, ast.Starred) else own, part)
            case _:
                self._reference(target)[1](value)

    def _parts(self, targets: Sequence[ast.expr], value: Value) -> list[Value]:
        star = next((at for at, own in enumerate(targets) if isinstance(own, ast.Starred)), None)
        if star is None:
            return unpack(self, value, len(targets))
        items, after = self.call(list, value), star + 1 - len(targets)
        size = operations.length(self, items)
        self.check(
            operations.before(self, Const(len(targets) - 2), size),
            "there are too few values to unpack",
        )
        rest = self.call(library.sliced, items, Const(star), Const(after or None), NONE)
        ends = [operations.item(self, items, Const(at)) for at in (*range(star), *range(after, 0))]
        return [*ends[:star], rest, *ends[star:]]

    def _reference(self, target: ast.expr) -> tuple[Callable[[], Value], Callable[[Value], None]]:
        """How to read a target and how to assign it, with its own parts worked out once."""
        if isinstance(target, ast.Name):
            self.memory.counters.add(self.frame.variable(target.id))
            return partial(self.walk, target), partial(self._assign, target)
        assert isinstance(target, ast.Attribute | ast.Subscript)
        owner = self.walk(target.value)
        if isinstance(target, ast.Attribute):
            read = partial(self.attribute, owner, target.attr)
            return read, partial(self.set_attribute, owner, target.attr)
        self.changes(owner)
        if _is_everything(target.slice):
            return partial(self.call, list, owner), partial(self.call, library.replace_all, owner)  # type: ignore[return-value]
        if isinstance(target.slice, ast.Slice):
            raise RefusalError(
                "a part of a list cannot be assigned at once. Assign its items in a loop."
            )
        key = self.walk(target.slice)
        read = partial(operations.item, self, owner, key)
        return read, partial(operations.set_item, self, owner, key)

    def _AugAssign(self, node: ast.AugAssign) -> None:
        (read, write), op = self._reference(node.target), _operator(node)
        held, more = read(), self.walk(node.value)

        def changed(own: Value) -> Value:
            result = operations.binary(self, op, own, more)
            if kind_of(self, own) not in ("list", "set", *library.DICTS):
                return result
            self.changes(own)
            self.call(library.replace_all, own, result)
            return own

        def extended(own: Value) -> Value:
            if kind_of(self, own) != "list":
                return changed(own)
            self.changes(own)
            operations.method(self, own, "extend", more)
            return own

        write(split(self, held, extended if op is operator.add else changed))

    def _Delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if not isinstance(target, ast.Subscript) or isinstance(target.slice, ast.Slice):
                raise RefusalError("del is compiled only for one item of a list or a dict.")
            self.call(self.attribute(self.walk(target.value), "pop"), self.walk(target.slice))

    def _If(self, node: ast.If) -> None:
        yes, no = self._test(node.test)
        self.join(
            self.follow(yes, lambda: self._block(node.body))
            + self.follow(no, lambda: self._block(node.orelse))
        )

    def _Match(self, node: ast.Match) -> None:
        subject, ends, rest = self.walk(node.subject), list[Path](), [self.leave()]
        for case in node.cases:
            yes, rest = self._on(rest, partial(self._matches, subject, case.pattern))
            if case.guard:
                yes, failed = self._on(yes, partial(self._test, case.guard))
                rest += failed
            ends += self.follow(yes, partial(self._block, case.body))
        self.join(ends + rest)

    def _matches(self, subject: Value, pattern: ast.pattern) -> Sides:
        match pattern:
            case ast.MatchValue(value):
                return self.fork(operations.equals(self, subject, self.walk(value)))
            case ast.MatchSingleton(value):
                return self.fork(self._is(subject, Const(value)))
            case ast.MatchAs(None, name):
                if name:
                    self.variables[self.frame.variable(name)] = subject
                return self.fork(TRUE)
            case ast.MatchOr(patterns):
                return self._either(
                    [partial(self._matches, subject, own) for own in patterns], True
                )
            case ast.MatchAs(ast.pattern() as inner, name):
                parts = [inner, ast.MatchAs(None, name)]
                return self._either([partial(self._matches, subject, own) for own in parts], False)
            case ast.MatchSequence(parts):
                is_sequence = self.call(isinstance, subject, Const((tuple, list)))
                return self._matches_parts(
                    subject, is_sequence, partial(self._matches_items, parts)
                )
            case ast.MatchClass(named):
                kind = functions.constant(self.walk(named), "the class")
                return self._matches_parts(
                    subject,
                    self.call(isinstance, subject, Const(kind)),
                    partial(self._matches_fields, kind, pattern),
                )
        raise RefusalError("a case cannot match a dict, or have a *. Use if for those.")

    def _matches_parts(self, subject: Value, fits: Value, test: Callable[[Value], Sides]) -> Sides:
        yes, no = self.fork(truth(self, fits))
        yes, failed = self._on(yes, partial(test, subject))
        return yes, no + failed

    def _matches_items(self, patterns: Sequence[ast.pattern], subject: Value) -> Sides:
        def fits() -> Sides:
            return self.fork(operations.equals(self, self.call(len, subject), Const(len(patterns))))

        def matches(at: int) -> Sides:
            return self._matches(operations.item(self, subject, Const(at)), patterns[at])

        return self._either([fits, *(partial(matches, at) for at in range(len(patterns)))], False)

    def _matches_fields(self, kind: type, pattern: ast.MatchClass, subject: Value) -> Sides:
        def matches(name: str | None, own: ast.pattern) -> Sides:
            return self._matches(self.attribute(subject, name) if name else subject, own)

        # As in `case int(count)`, a class without fields matches the subject itself.
        names = getattr(kind, "__match_args__", [None])[: len(pattern.patterns)]
        fields = zip(
            [*names, *pattern.kwd_attrs], pattern.patterns + pattern.kwd_patterns, strict=True
        )
        return self._either([partial(matches, *own) for own in fields], False)

    def _While(self, node: ast.While) -> None:
        breaks, ended = list[Path](), list[Path]()
        with self.looping():
            yes, ended = self._test(node.test)
            self._pass_through(yes, node.body, breaks)
        self.join(self.follow(ended, lambda: self._block(node.orelse)) + breaks)

    def _For(self, node: ast.For) -> None:
        frame, breaks = self.frame, list[Path]()

        def body(item: Value) -> None:
            self._assign(node.target, item)
            self._pass_through([self.leave()], node.body, breaks)

        def whole_loop() -> None:
            iterate(self, self._read_only(node.iter), self._here(body))
            self.within(frame, lambda: self._block(node.orelse))

        self.join(self.follow([self.leave()], whole_loop) + breaks)

    def _here(self, body: Body) -> Body:
        """A loop's body, to be walked in this frame though a generator's is the current one."""
        frame, place, line = self.frame, self.place, self.line

        def walked(item: Value) -> None:
            self.place, self.line = place, line
            body(item)

        return lambda item: self.within(frame, partial(walked, item))

    def _pass_through(
        self, paths: list[Path], body: Sequence[ast.stmt], breaks: list[Path]
    ) -> None:
        frame, outer = self.frame, self.frame.loop
        frame.loop = loop = Loop(breaks)
        ends = self.follow(paths, lambda: self._block(body))
        frame.loop = outer
        self.join(ends + loop.continues)

    def _Break(self, node: ast.Break | ast.Continue) -> None:
        assert self.frame.loop
        self.jump(
            self.frame.loop.breaks if isinstance(node, ast.Break) else self.frame.loop.continues
        )

    _Continue = _Break

    def _Return(self, node: ast.Return) -> None:
        value = self.walk(node.value) if node.value else NONE
        if self.frame.caller and self.frame.caller.key < 0:  # this is play() itself
            self.pauses.finish(value)
            self.join([])
        self.jump(self.frame.returns, value)

    def _Raise(self, node: ast.Raise) -> None:
        match node.exc:
            case ast.Call(args=[ast.Constant(str(message))]):
                self.fail(message)
        self.fail(f"the rules {ast.unparse(node)}")

    def _Assert(self, node: ast.Assert) -> None:
        yes, no = self._test(node.test)
        self.follow(no, lambda: self.fail(f"this does not hold: {ast.unparse(node.test)}"))
        self.join(yes)

    def _FunctionDef(self, node: ast.FunctionDef) -> None:
        if node.decorator_list:
            raise RefusalError("a function with a decorator belongs at the top of the file.")
        self.variables[self.frame.variable(node.name)] = self._Lambda(node)

    # Tests

    def _test(self, node: ast.expr) -> Sides:
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                return self._test(operand)[::-1]
            case ast.BoolOp(op, operands):
                return self._either(
                    [partial(self._test, own) for own in operands], isinstance(op, ast.Or)
                )
            case ast.Compare():
                return self._chain(node, self._operand(node.left), 0)
        return self.fork(truth(self, self.walk(node)))

    def _on(self, paths: list[Path], test: Callable[[], Sides]) -> Sides:
        sides: list[Sides] = [([], [])]
        self.follow(paths, lambda: sides.append(test()))
        return sides[-1]

    def _either(self, tests: Sequence[Callable[[], Sides]], any_will_do: bool) -> Sides:
        open_, decided = [self.leave()], list[Path]()
        for test in tests:
            found, open_ = self._on(open_, test)[:: 1 if any_will_do else -1]
            decided += found
        return (decided, open_) if any_will_do else (open_, decided)

    def _chain(self, node: ast.Compare, left: Value, at: int) -> Sides:
        op, operands = type(node.ops[at]), [node.left, *node.comparators][at : at + 2]
        right = (
            self._read_only(operands[1])
            if op in (ast.In, ast.NotIn)
            else self._operand(operands[1])
        )
        yes, no = self.fork(self._compare(op, left, right))
        if yes and no and op in _OPPOSITES:
            yes = self.follow(yes, partial(self._learn_both, op, operands, left, right))
            no = self.follow(no, partial(self._learn_both, _OPPOSITES[op], operands, left, right))
        if at + 1 == len(node.ops):
            return yes, no
        yes, failed = self._on(yes, lambda: self._chain(node, right, at + 1))
        return yes, no + failed

    def _learn_both(
        self, op: type, operands: Sequence[ast.expr], left: Value, right: Value
    ) -> None:
        self._learn(op, operands[0], left, right)
        self._learn(_MIRRORED.get(op, op), operands[1], right, left)

    def _learn(self, op: type, node: ast.expr, value: Value, other: Value) -> None:
        """Narrow a variable's type by a comparison that is known to hold."""
        node = node.target if isinstance(node, ast.NamedExpr) else node
        name = self.frame.variable(node.id) if isinstance(node, ast.Name) else None
        if (
            name not in self.variables
            or not isinstance(value, Word)
            or not isinstance(other, Scalar)
        ):
            return
        entry = self.variables[name]
        held, known = self.read(entry), _known(op, value.type, self.type_of(other), other)
        if isinstance(held, Word) and held.register is value.register and known != value.type:
            self.variables[name] = Narrowed(narrowed(self, value, known), entry)

    def _compare(self, op: type, left: Value, right: Value) -> Scalar:
        match op:
            case ast.NotEq | ast.IsNot:
                return negated(self, self._compare(_OPPOSITES[op], left, right))
            case ast.NotIn:
                return negated(self, self._compare(ast.In, left, right))
            case ast.Eq:
                return operations.equals(self, left, right)
            case ast.Is:
                return self._is(left, right)
            case ast.In:
                return operations.contains(self, right, left)
            case ast.Gt | ast.GtE:
                return self._compare(_MIRRORED[op], right, left)
        return operations.before(self, left, right, op is ast.LtE)

    def _is(self, left: Value, right: Value) -> Scalar:
        if isinstance(left, Scalar) != isinstance(right, Scalar) and _is_marker(left, right):
            return FALSE
        # In play, True is the same word as 1.
        is_flag = isinstance(right, Const) and isinstance(right.value, bool)
        if is_flag and not self.type_of(left).boolean:
            raise RefusalError(
                "this may be a number, and 1 and 0 are not told from True and False. Use ==, or "
                "use None for no number."
            )
        return operations.identical(self, left, right)

    # Expressions

    def _Constant(self, node: ast.Constant) -> Value:
        return Const(node.value)

    def _Name(self, node: ast.Name) -> Value:
        if (name := self.frame.variable(node.id)) is None:
            return self.constant_named(node.id)
        entry = self.variables.get(name, Const(UNBOUND))
        value, unbound = self.read(entry), self.constants.number(UNBOUND)
        if isinstance(value, Scalar) and unbound in (type := self.type_of(value)).objects:
            assigned = negated(self, operations.identical(self, value, Const(UNBOUND)))
            self.check(assigned, f"{node.id} is read before it is assigned")
            value = narrowed(self, value, replace(type, objects=type.objects - {unbound}))
            self.variables[name] = Narrowed(value, entry)
        return value

    def _NamedExpr(self, node: ast.NamedExpr) -> Value:
        self._assign(node.target, value := self.walk(node.value))
        return value  # type: ignore[no-any-return]

    def _Attribute(self, node: ast.Attribute) -> Value:
        return self.attribute(self.walk(node.value), node.attr)

    def _Subscript(self, node: ast.Subscript) -> Value:
        if not isinstance(node.slice, ast.Slice):
            return operations.item(self, self.walk(node.value), self.walk(node.slice))
        parts = (node.value, node.slice.lower, node.slice.upper, node.slice.step)
        value, *ends = (self.walk(own) if own else NONE for own in parts)

        def of(own: Value) -> Value:
            found = None if kind_of(self, own) == "list" else tabulate(self, _sliced, own, *ends)
            return found or self.call(library.sliced, own, *ends)

        return split(self, value, of)

    def _BinOp(self, node: ast.BinOp) -> Value:
        return operations.binary(
            self, _operator(node), self._operand(node.left), self._operand(node.right)
        )

    def _UnaryOp(self, node: ast.UnaryOp) -> Value:
        operand = self.walk(node.operand)
        if isinstance(node.op, ast.Not):
            return negated(self, truth(self, operand))
        op = operator.add if isinstance(node.op, ast.UAdd) else operator.sub
        return operations.binary(
            self, op, Const(-1 if isinstance(node.op, ast.Invert) else 0), operand
        )

    def _BoolOp(self, node: ast.BoolOp) -> Value:
        ends, is_or = list[Path](), isinstance(node.op, ast.Or)

        def from_operand(at: int) -> Value:
            operand = node.values[at]
            if at + 1 == len(node.values):
                return self.walk(operand)  # type: ignore[no-any-return]
            if isinstance(operand, ast.Compare):
                value, sides = Const(is_or), self._test(operand)
            else:
                value = self.walk(operand)
                sides = self.fork(truth(self, value))
            decided, open_ = sides[:: 1 if is_or else -1]
            ends.extend(self.follow(decided, lambda: value))
            self.join(open_)
            return from_operand(at + 1)

        return self.join(self.follow([self.leave()], lambda: from_operand(0)) + ends)

    def _Compare(self, node: ast.Compare) -> Value:
        if len(node.ops) == 1 and not isinstance(node.ops[0], ast.In | ast.NotIn):
            return self._compare(
                type(node.ops[0]), self._operand(node.left), self._operand(node.comparators[0])
            )
        yes, no = self._test(node)
        return self.join(self.follow(yes, lambda: TRUE) + self.follow(no, lambda: FALSE))

    def _IfExp(self, node: ast.IfExp) -> Value:
        yes, no = self._test(node.test)
        return self.join(
            self.follow(yes, lambda: self.walk(node.body))
            + self.follow(no, lambda: self.walk(node.orelse))
        )

    def _Lambda(self, node: Definition) -> Value:
        spec = node.args
        names = [own.arg for own in (*spec.posonlyargs, *spec.args)][::-1]
        defaults = [*zip(names, spec.defaults[::-1], strict=False)]
        defaults += [
            (own.arg, default)
            for own, default in zip(spec.kwonlyargs, spec.kw_defaults, strict=True)
            if default
        ]
        return Closure(node, self.frame, {name: self.walk(default) for name, default in defaults})

    def _Call(self, node: ast.Call) -> Value:
        function = self.walk(node.func)
        if isinstance(function, Const) and function.value in (print, breakpoint):
            _require_no_effect(node)
            return NONE
        match node:
            case ast.Call(ast.Attribute(holder, "add"), [source, *_]):
                self._require_secrecy(holder, source)
            case ast.Call(_, [ast.Starred(items)], []) if isinstance(function, Const):
                if stand_in := library.STARRED.get(function.value):
                    return self.call(stand_in, self.walk(items))
        if any(keyword.arg is None for keyword in node.keywords):
            raise RefusalError("** is not compiled. Name the arguments.")
        only_reads = isinstance(node.func, ast.Attribute) and node.func.attr in ("choose", "roll")
        arguments: list[Value] = []
        for own in node.args:
            if isinstance(own, ast.Starred):
                arguments += unpack(self, self.walk(own.value), None)
            else:
                arguments.append(self._read_only(own) if only_reads else self.walk(own))
        keywords = {str(keyword.arg): self.walk(keyword.value) for keyword in node.keywords}
        return self.call(function, *arguments, **keywords)

    def _JoinedStr(self, node: ast.JoinedStr) -> Value:
        text = tabulate(self, _joined, *map(self.walk, node.values))
        return text or _refuse_text()

    def _FormattedValue(self, node: ast.FormattedValue) -> Value:
        spec = self.walk(node.format_spec) if node.format_spec else Const("")
        return (
            tabulate(self, _formatted, self.walk(node.value), Const(node.conversion), spec)
            or _refuse_text()
        )

    def _read_only(self, node: ast.expr) -> Value:
        """A list that nothing can change is as good as a tuple, which may be a constant."""
        match node:
            case ast.List(items) if not any(isinstance(own, ast.Starred) for own in items):
                return tuple_of([self.walk(own) for own in items])
            case ast.Call(ast.Attribute(ast.Name() as named, "items" | "values" as view), []):
                mapping = self.walk(named)
                is_local = isinstance(mapping, Word) and mapping.type == Type(
                    cell=mapping.type.cell
                )
                if is_local and kind_of(self, mapping) in library.DICTS:
                    return self.call(library.live_view, mapping, Const(view))
        return self.walk(node)  # type: ignore[no-any-return]

    def _operand(self, node: ast.expr) -> Value:
        """To an operator, a dict's keys are a set."""
        value: Value = self.walk(node)
        match node:
            case ast.Call(ast.Attribute(_, "keys"), []):
                return self.call(set, value)
        return value

    def _Tuple(self, node: ast.Tuple) -> Value:
        if any(isinstance(own, ast.Starred) for own in node.elts):
            return self.call(tuple, self._List(node))
        return tuple_of([self.walk(own) for own in node.elts])

    def _List(self, node: ast.List | ast.Tuple | ast.Set) -> Value:
        made, add = self._collection("set" if isinstance(node, ast.Set) else "list")
        for own in node.elts:
            if isinstance(own, ast.Starred):
                iterate(self, self.walk(own.value), self._here(add))
            else:
                add(self.walk(own))
        return made

    _Set = _List

    def _Dict(self, node: ast.Dict) -> Value:
        made, add = self._collection("dict")
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None:
                self.call(library.Dict.update, made, self.walk(value))
            else:
                add(tuple_of([self.walk(key), self.walk(value)]))
        return made

    def _collection(self, kind: Kind) -> tuple[Value, Body]:
        made = new_list(self, kind)
        if kind == "list":
            return made, partial(append, self, made)
        if kind == "set":
            return made, partial(self.call, library.Set.add, made)
        return made, lambda pair: self.call(library.Dict.__setitem__, made, *unpack(self, pair, 2))

    def _ListComp(self, node: Comprehension) -> Value:
        kinds: dict[type, Kind] = {ast.ListComp: "list", ast.SetComp: "set", ast.DictComp: "dict"}
        items = self._GeneratorExp(node)
        made, add = self._collection(kinds[type(node)])
        iterate(self, items, self._here(add))
        return made

    _SetComp = _DictComp = _ListComp

    def _GeneratorExp(self, node: Comprehension) -> Value:
        first = self._read_only(node.generators[0].iter)
        frame = self.new_frame(node, self.frame.function, self.frame)

        def level(at: int, body: Body) -> None:
            if at == len(node.generators):
                parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
                values = [self.walk(own) for own in parts]
                body(tuple_of(values) if len(values) > 1 else values[0])
                return
            loop = node.generators[at]

            def each(item: Value) -> None:
                self._assign(loop.target, item)
                yes, no = self._either([partial(self._test, own) for own in loop.ifs], False)
                self.join(self.follow(yes, lambda: level(at + 1, body)) + no)

            iterate(self, self._read_only(loop.iter) if at else first, self._here(each))

        def run(body: Body) -> None:
            self.within(frame, lambda: level(0, body))
            for name in local_names(node):
                self.variables.pop((frame.key, name), None)

        return Stream(run, self.loops)

    def _Yield(self, node: ast.Yield) -> Value:
        assert self.frame.yields
        self.frame.yields(self.walk(node.value) if node.value else NONE)
        return NONE

    def _YieldFrom(self, node: ast.YieldFrom) -> Value:
        assert self.frame.yields
        iterate(self, self.walk(node.value), self.frame.yields)
        return NONE


def _operator(node: ast.BinOp | ast.AugAssign) -> Operator:
    if type(node.op) not in _OPERATORS:
        raise RefusalError("@ is not compiled. Write the product out with sum(...).")
    return _OPERATORS[type(node.op)]


def _known(op: type, own: Type, others: Type, other: Scalar) -> Type:
    """What is left of a type, given that a value of it stands in this relation to another."""
    if op in (ast.NotEq, ast.IsNot) and isinstance(other, Const):
        low, high = own.low + (own.low == others.low), own.high - (own.high == others.high)
        return replace(own, objects=own.objects - others.objects).within(low, high)
    if op is ast.Is and isinstance(other, Const) and others.objects:
        return others
    if not (own.only_whole and others.only_whole):
        return own
    low = others.low + (op is ast.Gt) if op in (ast.Gt, ast.GtE, ast.Eq) else -inf
    high = others.high - (op is ast.Lt) if op in (ast.Lt, ast.LtE, ast.Eq) else inf
    return own.within(low, high)


def _require_no_effect(printing: ast.Call) -> None:
    for node in ast.walk(printing):
        called = getattr(node.func, "attr", None) if isinstance(node, ast.Call) else None
        if isinstance(node, ast.NamedExpr) or called in (*_IN_SECRET, *library.CHANGING):
            raise RefusalError(
                f"print is left out once compiled, and {ast.unparse(node)} would go with it. Put "
                "that on a line of its own."
            )


def _is_marker(*values: Value) -> bool:
    return any(
        isinstance(own, Const) and (own.value is None or type(own.value) is object)
        for own in values
    )


def _adds_to(node: ast.expr, name: Hashable) -> bool:
    if not (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub | ast.Mult)):
        return False
    return any(
        getattr(own, "id", None) == name or _adds_to(own, name) for own in (node.left, node.right)
    )


def _is_everything(node: ast.expr) -> bool:
    return isinstance(node, ast.Slice) and not (node.lower or node.upper or node.step)


def _sliced(value: Any, *ends: Any) -> Any:
    return value[slice(*ends)]


def _joined(*parts: str) -> str:
    return "".join(parts)


def _formatted(value: Any, conversion: int, spec: str) -> str:
    converted = {ord("s"): str, ord("r"): repr, ord("a"): ascii}.get(conversion)
    return format(converted(value) if converted else value, spec)


def _refuse_text() -> Value:
    raise RefusalError(
        "this text could be too many different things. Use a tuple of its parts instead."
    )
