"""Draw and synthesise the samples: `python samples/generator`."""

import ground
import lesson
import masonry
import packs
import props
import scenery
import sounds
from files import place, save_animation, save_image, save_sheet, save_sound, save_sprite, save_wad
from paint import SAND
from song import song
from starter import first_room
from temple import temple


def emberwell():
    save_wad("emberwell/maps/map01.wad", temple())
    for frame, letter in enumerate("abcd"):
        save_sprite(f"emberwell/sprites/tred{letter}0.png", props.brazier(frame))
        save_sprite(f"emberwell/sprites/bon1{letter}0.png", props.shard(frame), hover=8)
    save_sheet("emberwell-sheets/moonstone.png", map(props.moonstone, range(props.FRAMES)))
    save_animation("emberwell/flats/lava.gif", map(ground.lava, range(ground.FRAMES)))
    save_sprite("emberwell/sprites/col2a0.png", props.urn())
    save_sprite("emberwell/sprites/tre2a0.png", props.cypress())
    save_image("emberwell/flats/emflags.png", ground.flagstones())
    save_image("emberwell/flats/empaving.png", ground.flagstones("paving", SAND, 0.66))
    save_image("emberwell/flats/emmosaic.png", ground.mosaic())
    save_image("emberwell/flats/emcoffer.png", ground.coffers())
    save_image("emberwell/graphics/titlepic.png", scenery.title())
    save_image("emberwell/graphics/cwilv00.png", scenery.lettering(1.2))
    save_sound("emberwell/sounds/dspistol.wav", sounds.shot, 44100, "PCM_16")
    save_sound("emberwell/sounds/dsitemup.wav", sounds.chime, 11025, "PCM_U8")
    save_sound("emberwell/sounds/dsdoropn.flac", sounds.grinding_gate, 11025, "PCM_16")
    tones = "".join(f"{tone}\n" for tone in sounds.speaker_shot())
    place("emberwell/sounds/dppistol.txt").write_bytes(tones.encode())
    song().save(place("emberwell/music/d_runnin.mid"))


def walls():
    patches = {
        "emashlar": masonry.ashlar(),
        "emivy": masonry.ivy(),
        "emfrieze": masonry.frieze(),
        "emsun": masonry.medallion(),
        "embanner": masonry.banner(),
        "emswoff": masonry.switch(lit=False),
        "emswon": masonry.switch(lit=True),
    }
    textures = {
        "sky1": scenery.sky(),
        "support3": masonry.pillar(),
        "step6": masonry.step(),
        "bigdoor7": masonry.gate(),
        **{f"bfall{frame + 1}": ground.lava_fall(frame) for frame in range(ground.FRAMES)},
    }
    for folder, pictures in (("patches", patches), ("textures", textures)):
        for name, picture in pictures.items():
            save_image(f"emberwell-walls/{folder}/{name}.png", picture)


def merging_samples():
    for folder, wads in (("flats", packs.flat_packs()), ("community", packs.community())):
        for name, lumps in wads.items():
            save_wad(f"{folder}/{name}.wad", lumps)


def starter_project():
    folder = "../wadpipe/pipeline/init/starter/src"
    save_wad(f"{folder}/maps/map01.wad", first_room())
    save_image(f"{folder}/flats/cobbles.png", ground.cobbles("starter", SAND))
    save_image(f"{folder}/flats/mosaic.png", ground.mosaic())
    save_sound(f"{folder}/sounds/dspistol.wav", sounds.shot, 11025, "PCM_U8")


def tutorial():
    folder = "../docs/tutorial"
    for letter, recoil in zip("abc", (0, 4, 12), strict=True):
        save_image(f"{folder}/pisg{letter}0.png", lesson.wand(recoil))
    save_image(f"{folder}/pisfa0.png", lesson.flash())
    save_image(f"{folder}/bstone1.png", masonry.ashlar())
    save_sound(f"{folder}/dspistol.wav", sounds.chime, 11025, "PCM_U8")


if __name__ == "__main__":
    emberwell()
    walls()
    merging_samples()
    starter_project()
    tutorial()
