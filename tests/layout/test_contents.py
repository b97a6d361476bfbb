import pytest
from msgspec import structs

from wadpipe.layout.contents import Contents
from wadpipe.layout.wad import lay_out
from wadpipe.linking.draft import Layer
from wadpipe.linking.link import link
from wadpipe.model.diagnostic import Origin
from wadpipe.model.recipe import Recipe
from wadpipe.model.resource import Resource

RECIPE, ORIGIN = Recipe("wadpipe.yaml"), Origin("art")
RESOURCES = [
    Resource("flats", "GOO", b"1", ORIGIN),
    Resource("graphics", "WALL", b"2", ORIGIN, range="TX"),
    Resource("sprites", "BAR1A0", b"3", ORIGIN),
    Resource("sounds", "DSOOF", b"4", ORIGIN),
]


@pytest.fixture
def mod():
    return link([Layer("art", RESOURCES)], None, RECIPE).mod


def test_the_contents_are_sections_without_markers(mod):
    sections = Contents(mod, RECIPE).sections
    assert [(x.kind, x.range, [each.name for each in x.resources]) for x in sections] == [
        ("lumps", "", ["DSOOF"]),
        ("lumps", "TX", ["WALL"]),
        ("sprites", "", ["BAR1A0"]),
        ("flats", "", ["GOO"]),
    ]


def test_a_transform_makes_another_mod_and_leaves_the_first_alone(mod):
    before = lay_out(mod, RECIPE, "a.wad")
    changed = mod.with_own("flats", {"GOO": structs.replace(RESOURCES[0], data=b"9")})
    assert [(x.name, x.data) for x in lay_out(changed, RECIPE, "a.wad").directory.entries[-3:]] == [
        ("FF_START", b""),
        ("GOO", b"9"),
        ("F_END", b""),
    ]
    assert lay_out(mod, RECIPE, "a.wad") == before
    with pytest.raises(TypeError):
        mod.own("flats")["GOO"] = RESOURCES[1]


def test_layout_returns_its_own_findings_each_time(mod):
    recipe = structs.replace(RECIPE, ranges="complete")
    for _ in range(2):
        assert [x.rule for x in lay_out(mod, recipe, "a.wad").diagnostics] == ["needs-iwad"]
