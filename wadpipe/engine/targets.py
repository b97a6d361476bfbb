"""What the engines of each target can do. Each target states only what it adds to the one before.

Other code asks a target for a fact, and never compares it with another target.
"""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Literal

from wadpipe.engine.profile import Profile

Spans = tuple[tuple[int, int], ...]  # inclusive
NO_LIMIT = 2**63
Extra = Literal["tables", "swirl", "16 rotations", "more specials", "hexen", "udmf", "gl nodes"]


class Target(Profile):
    """Doom 1.9, as Chocolate Doom preserves it."""

    name = "vanilla"
    title = "No (vanilla compatible)"  # answers an /idgames text file's "Advanced engine needed"
    programs: tuple[str, ...] = ("chocolate-doom",)
    complevel = "vanilla"  # as a COMPLVL lump would spell it
    # What lies beyond the target's usual meaning, and which of its engines run it all the same.
    extras: Mapping[Extra, str] = MappingProxyType({})

    # The directory
    ranges = frozenset("SFP")  # the prefixes of the marker ranges that it reads
    max_file_lumps = 4046  # DOS Doom reads a file's directory onto its stack
    max_loaded_lumps = 32767  # patch and flat numbers are 16 bits, signed
    joins_ranges = False  # every file's sprites and flats count, not just the last markers'
    namespaces = False  # a lump in a range hides no other of its name, and -file is enough
    completes_frames = False  # it finishes a half-replaced sprite frame from the IWAD
    forgives_absences = False  # it plays on without a sound, song or graphic that is named
    forgives_sounds_and_flats = False  # or at least without those
    forgives_textures = False  # or without a sky, or with no textures in the last TEXTURE1
    archives = False  # it loads a PK3
    pads_tables = False  # it makes up the rest of a short PLAYPAL or COLORMAP

    # Pictures and textures
    rotations = "12345678"
    skips_empty_sprites = False
    invisible_frames = True  # TNT1, if it knows that sprite, is empty in every frame
    tall_pictures = False  # posts may start below row 254
    wide_screens = False  # it centres a full-screen picture that is wider than 320
    # The families of games in which a mirrored sprite turns about its origin, not within its box.
    mirrors_offsets: tuple[str, ...] = ()
    image_files = False  # it draws PNG and JPEG lumps, so a flat may have any size
    exact_textures = False  # it obeys every patch offset, and tiles a texture at any height
    large_patches = False  # a column may lie past the first 64 KiB of its patch
    max_composite_bytes = 0x10000  # offsets into it are kept in 16 bits
    masked_composites = False  # a two-sided line's middle texture may have overlapping patches
    odd_widths = False  # its engines' later versions repeat a texture at any width
    any_texture_shape = False  # any width, columns with no patch, and the first texture is drawn
    mixes_surfaces = False  # any picture can go on a wall or a floor
    every_texture_table = False  # it reads each file's TEXTURE1 and TEXTURE2, not just the last
    animation_tables = False  # it reads ANIMATED and SWITCHES
    skips_broken_animations = False
    mends_animations = False  # it puts an animation's ends in order, and skips broken switches

    # Sounds and music
    sound_files: Literal["never", "some ports", "always"] = "never"  # whether WAV and Ogg play
    sound_loops = False  # it obeys loop points in a FLAC or Ogg sound
    max_rate = 22050  # a higher one is of no use to it
    music_files = False  # it plays songs other than MUS and MIDI
    max_midi_bytes: int | None = 96 * 1024 - 1  # Chocolate Doom takes a larger lump for MUS
    max_mus_bytes: int | None = 0xFFFF
    prefers_midi = False

    # Maps
    map_formats: tuple[str, ...] = ("doom",)
    map_lumps_by_name = False  # rather than by their place after the marker
    max_records = 0x8000  # vanilla reads indices as signed; in ports all ones means "none"
    max_blockmap_offset = 0x7FFF
    max_scrollers = 64
    mends_lines = False  # a line with no front is given the first sidedef
    extended_nodes = False
    builds_blockmap = False
    builds_nodes = False
    pads_reject = False  # to it, an empty REJECT hides no sector from another
    boom_specials = False
    added_things: Spans = ()
    doom2_things: Literal["end the list", "are skipped", "spawn"] = "end the list"  # in Doom
    deathmatch_maps = False  # a map may do without a start for player 1
    extra_slots = False  # MAP33 and E5M1 can be played
    any_map_name = False

    # The title screen's demos
    demo_versions: Spans = ((109, 109), (111, 111))  # the first byte; 111 has finer turning
    skips_demos = False  # those that it cannot play

    # Text lumps
    dehacked_lump = False  # it needs no .deh file beside the WAD
    extended_dehacked = False  # more things, frames and sprites than Doom has
    dehacked_dialect = "dehacked"  # one of DIALECTS, in dehacked.py
    umapinfo = False
    musinfo = False
    port_scripts = False  # SKYDEFS and the like, each in at least one of its engines
    actor_scripts = False  # DECORATE, ZScript and ACS can define or ask for any name

    def early_repeat(self, columns: int) -> str:
        """What becomes of a texture whose width is no power of two."""
        who = "the engine repeats"
        if self.odd_widths:
            who = "Crispy Doom before 7.1, dsda-doom before 0.29 and other older ports repeat"
        return f"{who} it every {columns} columns, so the rest never show"

    def adds_thing(self, kind: int) -> bool:
        return any(low <= kind <= high for low, high in self.added_things)


class _LimitRemoving(Target):
    name, title = "limit-removing", "Limit-removing"
    programs: tuple[str, ...] = ("crispy-doom",)
    extras: Mapping[Extra, str] = MappingProxyType(
        {
            "tables": "Crispy Doom",
            "swirl": "Crispy Doom",
            "16 rotations": "Crispy Doom",
            "more specials": "Crispy Doom",
            "hexen": "Crispy Doom (without its scripts or specials)",
            "gl nodes": "a Crispy Doom later than 7.1",
        }
    )
    joins_ranges = tall_pictures = exact_textures = odd_widths = wide_screens = True
    mirrors_offsets: tuple[str, ...] = ("doom",)
    forgives_sounds_and_flats = forgives_textures = skips_broken_animations = mends_lines = True
    sound_files: Literal["never", "some ports", "always"] = "some ports"
    music_files, max_midi_bytes, max_mus_bytes = True, None, None
    max_file_lumps = max_composite_bytes = max_scrollers = NO_LIMIT
    max_records = max_blockmap_offset = 0xFFFF
    extended_nodes = extended_dehacked = musinfo = True
    # The dog, two beta items and music changers.
    added_things: Spans = ((888, 888), (2016, 2017), (14100, 14164))
    dehacked_dialect, skips_demos = "bex", True


class _Boom(_LimitRemoving):
    name, title = "boom", "Boom-compatible (MBF21)"
    programs: tuple[str, ...] = (
        *("dsda-doom", "woof", "nugget-doom", "prboom-plus", "eternity", "doomretro", "odamex"),
    )
    extras: Mapping[Extra, str] = MappingProxyType(
        {
            "swirl": "Woof, or dsda-doom 0.29 or later",
            "hexen": "dsda-doom (not Woof)",
            "udmf": "dsda-doom 0.26 or later",
            "gl nodes": "dsda-doom 0.26 or Woof 12, or later",
        }
    )
    complevel = "mbf21"
    ranges = frozenset("SFPC")
    namespaces = completes_frames = forgives_absences = skips_empty_sprites = True
    forgives_textures = skips_broken_animations = invisible_frames = False
    large_patches = masked_composites = animation_tables = True
    mirrors_offsets = ("doom", "heretic", "hexen", "strife")
    max_rate = 48000
    builds_blockmap = pads_reject = boom_specials = deathmatch_maps = extra_slots = True
    added_things: Spans = (*_LimitRemoving.added_things, (5001, 5002))  # pushers
    doom2_things: Literal["end the list", "are skipped", "spawn"] = "are skipped"
    dehacked_lump = umapinfo = port_scripts = True
    dehacked_dialect = "mbf21"
    demo_versions: Spans = ((0, 4), (104, 111), (200, 203), (210, 214), (221, 221), (255, 255))


class _ZDoom(_Boom):
    name, title = "zdoom", "ZDoom family"
    programs = ("uzdoom", "gzdoom", "lzdoom", "zandronum", "zdoom")
    complevel = ""
    extras = MappingProxyType({})
    rotations = "123456789ABCDEFG"
    ranges = _Boom.ranges | {"TX", "HI", "A", "V", "VX"}
    pads_tables = image_files = any_texture_shape = mixes_surfaces = True
    max_loaded_lumps, invisible_frames = NO_LIMIT, True
    every_texture_table = mends_animations = True
    sound_files, sound_loops, prefers_midi = "always", True, True
    map_formats = ("doom", "hexen", "udmf")
    map_lumps_by_name = builds_nodes = any_map_name = actor_scripts = archives = True
    added_things = (
        *_Boom.added_things,
        *((118, 118), (1200, 1209), (1400, 1411), (1500, 1505), (4001, 4004), (4500, 4503)),
        *((5001, 5065), (9001, 9999), (14001, 14165), (32000, 32000)),
    )
    doom2_things = "spawn"
    dehacked_dialect = "zdoom"


VANILLA: Target = Target()
LIMIT_REMOVING: Target = _LimitRemoving()
BOOM: Target = _Boom()
ZDOOM: Target = _ZDoom()
TARGETS = {target.name: target for target in (VANILLA, LIMIT_REMOVING, BOOM, ZDOOM)}


def targets_from(*least: Target) -> list[Target]:
    """The targets that load all that each of these loads, the strictest first."""
    return [x for x in TARGETS.values() if all(isinstance(x, type(each)) for each in least)]


def first_target(can: Callable[[Target], object]) -> Target:
    """The strictest target that can do something, for advice."""
    return next(filter(can, TARGETS.values()))
