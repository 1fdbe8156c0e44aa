"""Source code for the parser. Whether each piece is valid, and what it means, is CPython's call."""


def lines(text):
    """One snippet a line, in which `⏎` stands for a line break."""
    return [line.replace("⏎", "\n") for line in text.strip("\n").split("\n")]


ANY_VERSION = lines(r'''
a + b * c ** -d ** e // f % g @ h - ~i << j >> k & l ^ m | n
(a + b) * (c), (a).b, (a)(b), (a)[b], -(a), (a) if (b) else (c)
a < b <= c == d != e > f >= g is h is not i in j not in k
not a or b and not not c or d
lambda: 0; lambda a, b=1, /, c=2, *d, e, f=3, **g: a; lambda *, a: lambda: a
a[:], a[::], a[1:], a[:2], a[::3], a[1:2:3, ..., None], a[b,], a[*b], a[c := 1], a[:, :]
f(), f(a, *b, c=1, *d, **e, g=2,), f(x for x in y), f((x for x in y), 1), f(x := 1)
[], [a], [*a, b,], (), (a,), {}, {a}, {*a, b}, {a: b, **c,}, {**a}, {a := 1}
[a for b, *c in d if e if f async for g in h], {a for b in c}, {a: b for c in d}
0, 00, 0_0, 1_000, 0xFF, 0X_f, 0o17, 0b1_0, 123456789012345678901234567890, 0xffffffffffffffffff
1., .5, 1.5e-3, 1E5, 1_0.0_1, 09.5, 1e999, 1e-999, 5e-324, 1e15, 1e16, 1e-4, 1e-5, 2j, 09j, 1.5J
1if a else 2, 1or 2, 0x1for x
'a' "b", u'a' 'b', 'a' u'b', U'a', b'a' rb'\n', R'\'', '', """a⏎b""", 'a\⏎b', "'", '"', '\'"'
'\a\b\f\n\r\t\v\\\0\101\x41\u00e9\U0001F40D\ud800\q\N{degree sign}\xad', b'\xff\u1234\N'
µ = ϕ + ﬁ + é + x̄ + 変数; a.µ(µ='é')
a = b = c, d = [e, *f] = (g) = h.i = j[k] = *l, m
a += 1; a.b -= 1; a[b] **= 1; (a) //= 1; a >>= 1; a @= 1; a |= yield;
a: int; (a): int = 1; a.b: int = 1, 2; a[0]: int = yield
del a, (b, c), [d], e.f, g[h],
import a, b.c as d, e . f
from . import a; from ...a.b import (c as d, e,); from a import *; from .... import b
global a, b; nonlocal c; pass; break; continue; return; return a, *b
assert a; assert a, b; raise; raise a; raise a from b
yield; yield a, b; yield from a; x = yield; await a.b ** c
if a: b⏎elif c:⏎    d⏎elif e: f;⏎else:⏎    g
while a := b: c⏎else: d
for a, in *b, c: d⏎else: e
try: a⏎except: b⏎except (C, D) as e: f⏎else: g⏎finally: h
try: a⏎except* B as c: d
with a, b as c, d as (e, f): g
with (a, b as c,): d
with (a, b): c
with (a, b) as c, (d): e
with (a).b, (): c
with (a for a in b): c
with (a := b, c): d
with (yield): a
@a⏎@b.c(d)⏎async def f(a: b, /, c: d = 1, *e: *f, g, h=2, **i: j) -> k: l
async def f():⏎    async with a: b⏎    async for a in b: c
@a⏎class A(B, *c, d=e, **f): pass⏎class B(): pass
match = case = type = _ = 1; match(a); match[a]: int; match - a; type(a); print(match)
match a, *b:⏎ case 1 | -2 | 3 + 4j | -1.5 - 2j | 'a' 'b' | None | True: pass⏎ case a.b if c: pass
match (a):⏎ case [a, *_] | (a, *b) | () | (a) | (a,) as c: pass⏎ case *a, b: pass⏎ case _: pass
match -a:⏎ case {1: a, b.c: _, None: d, **e} | {} | A() | a.B(c, d=e,): pass
if a:⏎⏎  # comment⏎	⏎  b = (1, # comment⏎2) \⏎+ 3⏎# end
if a:⏎	if b:⏎		c⏎	d
1 = a
a + b = c
f() += 1
a, b += 1
a, b: int
(a).b: int
a = yield = b
None = 1
del f()
del *a
for 1 in a: b
with a as f(): b
with (a as b) as c: d
(*a)
[*a for a in b]
[a, b for a in c]
{**a for a in b}
{a: b, c}
{a := 1: 2}
a[b := 1 : 2]
a[]
(a.b := 1)
a := 1
a if b
a + not b
f(a=1, b)
f(**a, *b)
f(a.b=1)
f(a for a in b, c)
f(c, a for a in b)
class A(a for a in b): pass
def f(a=1, b): pass
def f(*): pass
def f(*, **a): pass
def f(/): pass
def f(a, /, b, /): pass
def f(*a, *b): pass
def f(**a, b): pass
def f(*a=1): pass
def f((a, b)): pass
import a.b as c.d
from a import b,
from a import (*)
from import a
try: a
try: a⏎else: b⏎finally: c
try: a⏎except A, B: c
try: a⏎except A: b⏎except* C: d
try: a⏎except*: b
if a: if b: c
if a:⏎b
 a
if a:⏎    b⏎  c
if a:⏎	b⏎        c
else: a
@a⏎b
a;;
print 'a'
match a:⏎ b
match *a:⏎ case _: pass
match a:⏎ case *b: pass
match a:⏎ case b as _: pass
match a:⏎ case 1 + 2: pass
match a:⏎ case {b: c}: pass
match a:⏎ case {**b, 1: c}: pass
match a:⏎ case A(b=c, d): pass
01
1_
1__0
0x
0b2
1e
1.0f
1._5
'a
"""a
'a' b'b'
b'é'
ur'a'
'\x1'
'\U00110000'
'\N'
a $ b
a \ b
a = 1 \
(a
a)
(a]
a²
''')

# The spans inside f-strings, and much of their grammar, date from Python 3.12.
SINCE_3_12 = lines(r'''
f'', f'a', f'{a}', f'a{b}c' 'd' f'{e}', f'{{a}}{{', u'a' f'{b}', '' f'{a}' ''
f'{a!r}{b!s:>10}{c:{d}.{e}f}{f:}{g!=h}{i:=5}{(j:=5)}{k, l}{*m,}{yield}'
f'{a=}{ b = !s}{c=:5}'
f'{'a' f'{b}'}', f"{a["b"]}", rf'\{a}\n', f'\n\N{DEGREE SIGN}{'\n'}'
f"""a⏎{b # comment⏎}c""", f'{a +⏎b}'
f'{(lambda: 1)()}{ {1: 2}[1] }'
type A = int; type B[C: int, *D, **E] = F
def f[A: (b, c)](): pass⏎class G[H](I): pass
f'{}'
f'{a'
f'{a:{b}'
f'}'
f'{a b}'
f'{a!x}'
f'{a! r}'
f'{a)}'
f'{lambda: 1}'
f'a
f'{a}' b'c'
def f[](): pass
def f[*A: b](): pass
''')

SINCE_3_13 = lines("type A[B: int = c, *D = *e, **F = g] = h")
