"""Title patches in the built-in font."""

import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import wads
from wadpipe.convert.image.titles import draw_title
from wadpipe.engine.palette import DOOM_PALETTE


def drawn(title, author=""):
    return draw_title(title, author, DOOM_PALETTE)


def size(title, author=""):
    return wads.read_picture(drawn(title, author).lump)[0].shape


def test_each_character_has_a_shape_of_its_own():
    letters = string.ascii_letters + string.digits + string.punctuation + "éèêëñçåøłžőßæ"
    titles = [drawn("A", f"x{letter}x") for letter in letters]
    assert len({each.lump for each in titles}) == len(letters)
    assert not any(each.lacking for each in titles)


@pytest.mark.parametrize(("words", "height"), [(1, 16), (8, 9), (14, 9), (20, 18)])
def test_a_longer_title_gets_smaller_letters_and_then_a_second_line(words, height):
    title = " ".join(["Hall"] * words)
    assert (size(title)[0], drawn(title).is_cut) == (height, False)


def test_what_cannot_be_drawn_is_told():
    assert drawn("Ад Ад", "山").lacking == "Ад山"
    assert drawn("Ад").lump == drawn("??").lump
    assert drawn("\u201cIt\u2019s\u201d \u2014 so\u2026") == drawn('"It\'s" - so...')
    assert drawn("Hall " * 40).is_cut
    assert drawn("Hall", "x" * 80).is_cut


@given(st.text(max_size=200), st.text(max_size=90))
def test_any_title_fits_the_screen(title, author):
    height, width = size(title, author)
    assert (width <= 320, height <= 44) == (True, True)
