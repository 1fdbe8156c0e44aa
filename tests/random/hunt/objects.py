"""Functions, generators and classes with random bodies, and the statements that first use them."""

from dataclasses import replace

from .expressions import Function, Scope
from .statements import Statements, indent
from .values import Value


class Objects(Statements):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.definitions = []

    def makers(self, depth):
        weight = self.theme.objects * (depth > 0)
        return super().makers(depth) | {
            self.function: 2 * weight,
            self.closure: weight,
            self.generator: 2 * weight,
            self.instance: 2 * weight,
            self.union: weight,
            self.optional: weight,
        }

    def shared_scope(self, **roles):
        """What a definition at module level gets from its caller, and the names to pass."""
        arrays = [s for s in self.scope.sequences if s.is_array]
        arrays = list(dict.fromkeys([arrays[0], self.pick(*arrays)]))
        scope = Scope([Value("i", int), Value("n", int)], arrays, **roles)
        return scope, ", ".join([*map(str, arrays), "i", "n"])

    def body(self, scope, *variables):
        scope = scope.inner()
        scope.numbers += [replace(variable, is_variable=True) for variable in variables]
        with self.inside(scope):
            lines = self.statements(1)
            if scope.yields:
                return indent(lines + self.hand_out(0))
            return indent([*lines, f"return {self.of(scope.returns, 1)}"])

    def introduce(self, function):
        self.scope.functions.append(function)
        return self.mix_in(self.call(function, 1))

    def function(self, _):
        name, given = self.choices.name("function"), Value("given", self.type())
        scope, names = self.shared_scope(returns=self.type())
        self.definitions.append([f"def {name}({names}, given):", *self.body(scope, given)])
        keyword = self.pick("", "given=")
        return self.introduce(
            Function(f"{name}({names}, {keyword}{{}})", (given.type,), scope.returns)
        )

    def closure(self, _):
        name, given = self.choices.name("closure"), Value(self.choices.name("given"), self.type())
        scope = self.scope.inner(in_loop=False, may_return=True, returns=self.type(), yields=None)
        scope.functions = [f for f in scope.functions if not f.call.startswith("super()")]
        changed = [v.text for v in scope.numbers if v.is_variable and v.text.isidentifier()]
        lines = [f"def {name}({given}):"]
        lines += [f"    nonlocal {', '.join(changed)}"] * bool(changed) + self.body(scope, given)
        return lines + self.introduce(Function(f"{name}({{}})", (given.type,), scope.returns))

    def generator(self, depth):
        name, given = self.choices.name("generator"), Value("given", self.type())
        scope, names = self.shared_scope(yields=self.type())
        self.definitions.append([f"def {name}({names}, given):", *self.body(scope, given)])
        made = f"{name}({names}, {self.of(given.type, 0)})"
        item = Value(self.choices.name("yielded"), scope.yields)
        heads = ["for {e} in {g}:", "for _, {e} in zip(range({small}), {g}):"]
        return [self.fill(heads, e=item, g=made), *self.loop_body(depth, [], [item])]

    def define_class(self, overrides):
        """Gives its name, its fields' types, and a call of its method."""
        name = self.choices.name("Class")
        fields = [Value("self.first", self.type()), Value("self.second", self.type())]
        given = Value("given", self.type())
        scope, names = self.shared_scope(returns=self.type())
        head = f"def method(self, {names}, given):"
        start = [
            "def __init__(self, first, second):",
            "    self.first, self.second = first, second",
        ]
        lines = [f"class {name}:", *indent(start)]
        if self.chance(0.5):
            lines = ["@dataclass", f"class {name}:", "    first: object", "    second: object"]
        self.definitions.append(lines + indent([head, *self.body(scope, given, *fields)]))
        if overrides:
            inherited = f"super().method({names}, {{}})"
            scope.functions.append(Function(inherited, (given.type,), scope.returns))
            method = [head, *self.body(scope, given, *fields)]
            self.definitions.append([f"class Sub{name}({name}):", *indent(method)])
        return name, fields, Function(f"method({names}, {{}})", (given.type,), scope.returns)

    def construct(self, name, fields):
        return f"{name}({', '.join(str(self.of(field.type, 0)) for field in fields)})"

    def hold(self, text, fields, method):
        holder = self.choices.name("object")
        lines = [f"{holder} = {text}"]
        for name in [holder, f"same_{holder}"][: 1 + self.chance(0.3)]:
            lines += [f"{name} = {holder}"] * (name != holder)
            self.scope.numbers += [
                Value(field.text.replace("self", name), field.type, is_variable=True)
                for field in fields
            ]
        return lines + self.introduce(replace(method, call=f"{holder}.{method}"))

    def instance(self, _):
        overrides = self.chance(0.3)
        name, fields, method = self.define_class(overrides)
        return self.hold(self.construct("Sub" * overrides + name, fields), fields, method)

    def union(self, _):
        name, fields, method = self.define_class(overrides=True)
        first, second = self.construct(name, fields), self.construct(f"Sub{name}", fields)
        return self.hold(f"{first} if {self.test(0)} else {second}", fields, method)

    def optional(self, _):
        value = self.number(1)
        held = Value(self.choices.name("optional"), value.type)
        lines = [f"{held} = {value} if {self.test(1)} else None"]
        with self.inside(self.scope.inner()):
            return [*lines, f"if {held} is not None:", *indent(self.mix_in(held))]
