import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wadpipe.formats.errors import FormatError, LimitError
from wadpipe.formats.maps import udmf
from wadpipe.formats.maps.udmf import Textmap

SAMPLE = b"""\xef\xbb\xbf// a comment with "a quote and { a brace\r
NameSpace = "ZDoom"; /* thing { x = 1; } **/
THING // 0
{ X = 1.5; ambush = TRUE; comment = "a // b /* c */ ; } \\" \\\\"; }
vertex{x=1;y=2;}vertex/**/{/**/x/**/=/**/3/**/;// end
y = 4; y = 5;}
port_block { }
late = false; // and no line end\0"""


def typed(fields):
    return {name: (isinstance(v, bool), isinstance(v, float), v) for name, v in fields.items()}


def test_comments_case_and_spacing_mean_nothing():
    assert Textmap.decode(SAMPLE) == Textmap(
        {"namespace": "ZDoom", "late": False},
        [
            ("thing", {"x": 1.5, "ambush": True, "comment": 'a // b /* c */ ; } " \\'}),
            ("vertex", {"x": 1, "y": 2}),
            ("vertex", {"x": 3, "y": 5}),
            ("port_block", {}),
        ],
    )


@pytest.mark.parametrize("frame", ["b {{ v = {}; }}", "b {{ /* careful path */ v = {}; }}"])
@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[("0", 0), ("-0", 0), ("+12", 12), ("-12", -12), ("017", 15), ("09", 9)],
        *[("0x1F", 31), ("-0X1e", -30), ("1.", 1.0), (".5", 0.5), ("-1.5e+2", -150.0)],
        *[("1E5", 1e5), ("010.5", 10.5), ("tRuE", True), ("false", False), ('""', "")],
        *[('"a = b"', "a = b"), ('"two\nlines"', "two\nlines"), ('"true"', "true")],
    ],
)
def test_values(frame, text, value):
    [(_, fields)] = Textmap.decode(frame.format(text).encode()).blocks
    assert typed(fields) == typed({"v": value})


def test_written_text_is_what_the_grammar_asks_for():
    textmap = Textmap({"namespace": "Doom"}, [("a", {"x": 1e-7, "s": 'q"\\'}), ("a", {"b": True})])
    assert textmap.encode() == (
        b'namespace = "Doom";\n\na // 0\n{\nx = 1.0e-07;\ns = "q\\"\\\\";\n}\n'
        b"\na // 1\n{\nb = true;\n}\n"
    )


def test_a_ports_escapes_and_any_encoding_keep_their_bytes():
    text = b'a = "\\cGred\\n \\\\n caf\xc3\xa9 caf\xe9 \x85\xa0";\n'
    assert Textmap.decode(text).encode() == text


names = st.from_regex(r"[a-z_][a-z0-9_]{0,5}", fullmatch=True)
values = (
    st.booleans()
    | st.integers(-(2**63), 2**63)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(st.sampled_from('a"\\;{}/* \n=\xe9'))
)
fields = st.dictionaries(names, values, max_size=4)


@given(fields, st.lists(st.tuples(names, fields), max_size=4))
def test_decode_undoes_encode(top, blocks):
    back = Textmap.decode(Textmap(top, blocks).encode())
    assert typed(back.fields) == typed(top)
    assert [(k, typed(f)) for k, f in back.blocks] == [(k, typed(f)) for k, f in blocks]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a {\n  x = 1\n  y = 2;\n}", "line 2, column 8: expected ';' after the value of x"),
        ("a { x = 1 }", "line 1, column 10: expected ';' after the value of x, found '}'"),
        ("a {\r\n x 1; }", "line 2, column 4: expected '=' after x, found '1'"),
        ("a { x = ; }", "line 1, column 9: expected a number, a quoted string, true or false"),
        ("a { x = yes; }", "line 1, column 9: .* for x, found 'yes'"),
        ("a { x = 1.2.3; }", "line 1, column 9: .* found '1.2.3'"),
        ("a { x = 1_0; }", "line 1, column 9: .* found '1_0'"),
        ('a { x = "p" "q"; }', "line 1, column 12: expected ';'"),
        ("a { x = 1e999; }", "line 1, column 9: the number given for x is too large"),
        (f"a {{ x = {'9' * 5000}; }}", "line 1, column 9: the number given for x is too large"),
        ('a {}\nb { x = "open; }', "line 2, column 9: this string is never closed"),
        ("a {} /* open", "line 1, column 6: this comment is never closed"),
        ("a { x = 1;", "line 1, column 11: .* to close the a, found the end of the text"),
        ("a { b { } }", "line 1, column 7: expected '=' after b, found '{'"),
        ("1a { }", "line 1, column 1: expected the name of a block or a field, found '1a'"),
        ("a { } }", "line 1, column 7: expected the name"),
        ("a;", "line 1, column 2: expected '{' or '=' after a"),
        ('a = "éé"; é = 1;', "line 1, column 11: .* found 'é'"),
    ],
    ids=lambda each: each[:20],
)
def test_errors_give_line_and_column(text, message):
    with pytest.raises(FormatError, match=message):
        Textmap.decode(text.encode())


def test_utf16_is_named():
    with pytest.raises(FormatError, match="UTF-16"):
        Textmap.decode("a = 1;".encode("utf-16"))


def test_limits(monkeypatch):
    monkeypatch.setattr(udmf, "MAX_BLOCKS", 3)
    monkeypatch.setattr(udmf, "MAX_BYTES", 100)
    assert len(Textmap.decode(b"a{}" * 3 + b"a=1;" * 15 + b"//\n" * 6).blocks) == 3
    for text in (b"a{}" * 4, b"a=1;" * 16, b"//\n" * 7, b" " * 101):
        with pytest.raises(LimitError):
            Textmap.decode(text)


def test_skimming_a_large_text_first_changes_no_verdict(monkeypatch):
    def verdict(text):
        try:
            return Textmap.decode(text)
        except FormatError as cause:
            return str(cause)

    texts = [SAMPLE, *(SAMPLE[:at] + SAMPLE[at + 1 :] for at in range(len(SAMPLE)))]
    plain = list(map(verdict, texts))
    monkeypatch.setattr(udmf, "_WORTH_SKIMMING", 0)
    assert list(map(verdict, texts)) == plain


@pytest.mark.parametrize("piece", [b"/**/ ", b"//\n", b"/*", b'""', b"*", b" ", b"a", b'\\"'])
@pytest.mark.parametrize("start", [b"", b"a {", b'a { x = "', b"/*"])
def test_long_repeats_end_in_an_error(start, piece):
    with pytest.raises(FormatError):
        Textmap.decode(start + piece * 50_000 + b"?")


def test_damage_gives_a_value_or_an_error():
    rng, read = random.Random(1), 0
    for _ in range(3000):
        text = bytearray(SAMPLE)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text[at : at + rng.randint(0, 3)] = bytes([rng.choice(b'{}=;"\\/*\n\0\xff1ex.-')])
        try:
            textmap = Textmap.decode(bytes(text))
        except FormatError as cause:
            assert str(cause).startswith("line ")
        else:
            assert Textmap.decode(textmap.encode()) == textmap
            read += 1
    assert 100 < read < 2900
