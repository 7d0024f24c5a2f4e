"""Code in which a careless mutant would not compile. It is compiled, never run."""
import re


def bindings(a, flag):
    one = 1
    (two, [three, *four]) = a
    if (five := a) > 1:
        return 1
    try:
        import six
    except ImportError as seven:
        eight = 1
    except Exception:
        raise
    except:
        pass
    match a:
        case [nine]:
            pass
        case {"k": 1, "": 2, **ten}:
            pass
        case {1: _, 2: _, -1: _} | {True: _, False: _} | {"a": _, "b": _}:
            pass
        case -1 | 1 + 2j | -1.5 - 0j | "a" "b" | b"" | None | A(True, b=-2, c=3) if flag:
            pass
        case _:
            def eleven(): pass

    class Inner:
        one = 2

        def method(self, default=one):
            nonlocal one, two, three, four, five, six, seven, eight, nine, ten, eleven, flag
            one += 1


def declarations(a):
    if a:
        global shared
    else:
        shared = 1


def yields(a):
    f(a, (yield), b=[1])


def yields_in_a_handler():
    try:
        pass
    except A:
        yield 1


def yields_in_a_condition():
    if (yield):
        return 1


def yields_in_a_default():
    def inner(a=(yield)): return a


def yields_in_a_return():
    return [(yield from a)]


async def yields_later(a):
    for b in await a:
        yield b
    async with a if b else c as d, e as (f, [g, *h]):
        return
    await a ** 2
    print([b async for b in a if not b], -await a ** -b)


def tight(a):
    if(a)and~a:return-1
    while[a]:break
    for b in(a):continue
    x = 1if a else"b"if a else.5
    x = 0x1.real + 1.5.real + 1 .real + 1e3.real + 1j.imag + 00 + 2 ** -1 ** 2
    return~a if(a)else(a)


def calls(a):
    f(*a.b(), *a or b, c=1, *[d], **{"e": 1})
    f(*a if b else c)
    f(b for b in a)
    f((b for b in a), 1)
    f(
        a,  # first
        b  # last
    )
    f(c := 1 if a else 2, d=lambda e=None: e if a else lambda: 0)
    dict(a=1, aXX=2)
    [*a, *(b, c)], {*a}, a[1:2, ::3, (b := 1):]
    del (a, [b.c]), d[1:]
    print >> a, "b"
    type(a).b = 1
    return *a, 1


def strings(a):
    f"{a['k']} {a + 1!r:>{a * 2}} {not {1}} {a if a else {1}} {(lambda b=None: b)()} {a == 1 = }"
    f(f"{a['k']} {a + 1!r:>{a * 2}} {not {1}} {a if a else {1}} {(lambda b=None: b)()} {a == 1 = }")
    f(f'{a["k"]}{ {1: 2}[1] }{deepcopy(a)}', f"""{a.get("", '')}""", r"\\", "a\\", '''"''', "\
")
    re.compile(r"""(a)"$""")
    re.compile("\0^1|[]^-]|[a\\-z]|[^^]" r'\'+"')
    re.compile(r"(?i)(?P<a>b)|(c)(?P=a)\2(?(1)d|e)(?<=f{2}|gh)")
    re.compile(r"""
        a +  # one (
      | b {,3} \#
    """, flags=re.VERBOSE)


def layout(a):
    a = 1; b = 2;
    if a: \
        b()
    else:
        c()
    if a:
      b()
      # trailing
    else:
            c()
    try: a()
    except A: b()
    else: c()
    finally: d()


@a.b(1)  # why
@(lambda f: f)
class Last(Base, metaclass=Meta, flag=True): x = 1
