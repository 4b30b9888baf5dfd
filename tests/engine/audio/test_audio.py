"""Sound, from a game's calls to the samples that come out."""

import itertools
import struct
import time
import wave

import numpy as np
import pytest
import soundfile

import tidemill
from tests.games import write_game
from tests.player import Player
from tidemill.platform import audio
from tidemill.runtime.services import events

BLOCK = 256


class Listener:
    """Presses keys in the game, and hears four blocks of each frame."""

    def __init__(self, player, sound):
        self.player, self.sound = player, sound

    def hear(self, down="", up=""):
        presses = [events.key(name, name in down) for name in down + up]
        self.player.frame(*presses)
        self.sound.after_frame(0)
        return samples(self.sound.mix(4 * BLOCK))


def samples(data):
    return np.frombuffer(data, "<i2").reshape(-1, 2) / 32768


@pytest.fixture
def player():
    with Player.beside(__file__) as player:
        yield player


@pytest.fixture
def hear(player):
    sound = audio.Mixing(player.machine.thread)
    yield Listener(player, sound).hear
    sound.close()


def test_a_one_shot_plays_its_samples_exactly_once(hear):
    assert hear("a")[:, 0].tolist() == [at / 1024 for at in range(1000)] + [0] * 24
    assert not hear().any()


def test_volume_scales_and_pitch_resamples_linearly(hear):
    assert hear("b")[:, 1].tolist() == [at / 4096 for at in range(1024)]


def test_stereo_keeps_its_sides_unless_it_is_positioned(hear):
    assert hear("c")[0].tolist() == [0.5, -0.25]
    for _ in range(4):
        hear()
    gain = 0.125 * (1 / 5 - 1 / 10) / (1 - 1 / 10)
    assert hear("d")[0] == pytest.approx((gain * 0.4, gain), abs=1e-4)


def test_nonsense_is_silent_and_too_much_is_clamped(hear):
    assert not hear("e").any()
    assert (hear("f") == 32767 / 32768).all()


def test_past_256_voices_the_oldest_one_shot_is_dropped(hear):
    hear("c")
    assert (hear("g") == 256 / 1024).all()


def test_a_sound_follows_its_fields_and_ramps_over_one_block(hear):
    assert all((hear("q") == 0.5).all() for _ in range(6))
    quieter = hear("m")[:, 0]
    assert quieter[:BLOCK] == pytest.approx(np.linspace(0.5, 0.125, BLOCK, False), abs=1e-4)
    assert (quieter[BLOCK:] == 0.125).all()
    stopped = hear(up="q")[:, 0]
    assert stopped[BLOCK // 2] == 0.0625
    assert not stopped[BLOCK:].any()


def test_a_sound_that_ends_stays_silent_until_it_is_restarted(hear):
    first = hear("w")
    assert first.any() and not hear().any()
    hear(up="w")
    assert (hear("w") == first).all()


def test_a_loop_inside_an_object_has_no_seam(hear):
    heard = np.concatenate([hear("r")[:, 0] for _ in range(4)])
    assert heard == pytest.approx(np.sin(np.arange(4096) * 2 * np.pi * 441 / 48000) / 2, abs=0.002)


def test_each_entitys_sound_has_a_voice_that_ends_with_it(hear):
    assert (hear("t") == 3 / 1024).all()
    hear(up="t")
    assert hear("h")[-1].tolist() == [0.5, 0.25]
    assert not hear("x")[BLOCK:].any()


def test_a_capture_has_a_sixtieth_of_a_second_for_each_frame(player, tmp_path):
    capture = audio.Capture(player.machine.thread, str(tmp_path / "a.wav"))
    for frame in range(3):
        player.frame(events.key("q", True))
        capture.after_frame(frame)
    capture.close()
    with wave.open(str(tmp_path / "a.wav")) as file:
        assert file.getparams()[:4] == (2, 2, 48000, 2400)
        assert file.readframes(2400) == struct.pack("<h", 16384) * 4800


def test_sdl_calls_the_mixer_by_itself(player, tmp_path, monkeypatch):
    played = tmp_path / "played.raw"
    monkeypatch.setenv("SDL_AUDIODRIVER", "disk")
    monkeypatch.setenv("SDL_DISKAUDIOFILE", str(played))
    speakers = audio.Speakers(player.machine.thread)
    player.frame(events.key("q", True))
    speakers.after_frame(1)
    deadline = time.monotonic() + 10
    while not any(played.read_bytes()) and time.monotonic() < deadline:
        time.sleep(0.02)
    speakers.close()
    assert samples(played.read_bytes())[-1].tolist() == [0.5, 0.5]


def test_without_a_device_the_game_says_so_once_and_plays_on(player, monkeypatch, capfd):  # W1
    monkeypatch.setenv("SDL_AUDIODRIVER", "alsa")
    monkeypatch.setenv("AUDIODEV", "none-such")
    speakers = audio.Speakers(player.machine.thread)
    for frame in range(3):
        player.tap("g")
        speakers.after_frame(frame)
    speakers.close()
    (line,) = capfd.readouterr().err.splitlines()
    assert "playing without sound" in line


def test_a_tone_sounds_the_same_in_every_wav_format(tmp_path):  # A3
    forms = [("WAV", kind) for kind in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT")]
    cases = itertools.product((22050, 96000), [*forms, ("WAVEX", "PCM_24")])
    for number, (rate, (container, kind)) in enumerate(cases):
        tone = np.sin(np.arange(rate) * 2 * np.pi * 440 / rate) / 2
        soundfile.write(tmp_path / f"{number}.wav", tone, rate, kind, format=container)
    source = """
        TONES = [Clip.load(f"{number}.wav") for number in range(12)]

        @view
        def play(devices: Devices) -> None:
            Audio.play(TONES[int(devices.mouse.scroll.y)])
    """
    with Player(tidemill.load(write_game(tmp_path, source))) as player:
        sound = audio.Mixing(player.machine.thread)
        for number in range(12):
            player.frame(events.scroll(0, number))
            sound.after_frame(number)
            heard = samples(sound.mix(188 * BLOCK))[:48000, 0]
            assert heard.max() == pytest.approx(0.5, abs=0.01)
            assert np.abs(np.fft.rfft(heard)).argmax() == 440
        sound.close()
