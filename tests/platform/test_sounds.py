"""Decoding sound files."""

import numpy as np
import pytest
import soundfile

from tidemill import AssetError, Clip
from tidemill.platform.assets import sounds


def test_a_clip_made_from_numbers_is_clamped_and_has_a_stable_handle():
    made = sounds.make_clip([0.5, 2, -2, float("nan")], 8000)
    assert list(np.frombuffer(made.samples, "<i2")) == [16384, 32767, -32768, 0, 16384]
    assert made.frames == 4
    assert Clip.from_samples([0.5, 0.25]) == Clip.from_samples([0.5, 0.25])
    assert Clip.from_samples([0.5, 0.25]) != Clip.from_samples([(0.5, 0.25)])


@pytest.mark.parametrize("shape", [(999,), (999, 1), (999, 2)])
def test_lists_and_arrays_are_rounded_as_numpy_rounds(shape):
    levels = np.random.default_rng(0).integers(-70000, 70000, shape) / 65536
    expected = np.clip(np.rint(levels * 32768), -32768, 32767).astype("<i2").tobytes()
    for given in (levels, levels.tolist(), np.asfortranarray(levels)):
        assert sounds.make_clip(given, 8000).samples.startswith(expected)


@pytest.mark.parametrize("samples", [0.5, "loud", [(0, 1), (0,)], [0, (0, 1)], np.zeros((2, 2, 2))])
def test_only_numbers_and_pairs_make_a_clip(samples):
    with pytest.raises(ValueError, match="a list of numbers, or of"):
        sounds.make_clip(samples, 8000)


def test_ogg_vorbis_decodes_from_a_folder_of_any_name(tmp_path):
    folder = tmp_path / "Mes jeux" / "été 游戏"
    folder.mkdir(parents=True)
    tone = np.sin(np.arange(4000) * 0.1)[:, None] * (0.5, 0.1)
    soundfile.write(folder / "tone.ogg", tone, 22050)
    clip = sounds.read_clip(str(folder / "tone.ogg"))
    assert (clip.frames, clip.channels, clip.rate) == (4000, 2, 22050)
    peaks = np.frombuffer(clip.samples, "<i2").reshape(-1, 2).max(axis=0) / 32768
    assert peaks == pytest.approx((0.5, 0.1), abs=0.04)


def test_files_that_cannot_play_are_refused_with_their_path(tmp_path):
    (tmp_path / "junk.wav").write_bytes(b"RIFF" + bytes(40))
    (tmp_path / "empty.wav").write_bytes(b"")
    soundfile.write(tmp_path / "surround.wav", np.zeros((10, 6)), 48000)
    for name, reason in [("junk", "not a WAV"), ("empty", "not a WAV"), ("surround", "6 channels")]:
        with pytest.raises(AssetError, match=f"{name}.wav.*{reason}"):
            Clip.load(tmp_path / f"{name}.wav")


def test_a_clip_that_is_too_long_is_refused_before_it_is_decoded(tmp_path, monkeypatch):
    soundfile.write(tmp_path / "long.wav", np.zeros(101), 48000)
    monkeypatch.setattr(sounds, "MOST_SAMPLES", 100)
    monkeypatch.delattr(soundfile.SoundFile, "buffer_read_into")
    with pytest.raises(ValueError, match="shorter clips"):
        sounds.read_clip(str(tmp_path / "long.wav"))


def test_a_file_is_decoded_once_until_it_changes(tmp_path, monkeypatch):
    path = tmp_path / "tone.flac"
    soundfile.write(path, np.full(500, 0.25), 8000)
    first = sounds.read_clip(str(path))
    with monkeypatch.context() as patched:
        patched.delattr(soundfile.SoundFile, "buffer_read_into")
        assert sounds.read_clip(str(path)) == first
    soundfile.write(path, np.full(500, 0.5), 8000)
    assert np.frombuffer(sounds.read_clip(str(path)).samples, "<i2")[0] == 16384


def test_copies_of_a_long_file_are_each_streamed_from_their_own_path(tmp_path):
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        soundfile.write(path := tmp_path / name / "hush.flac", np.zeros(sounds.MOST_KEPT + 1), 8000)
        assert sounds.read_clip(str(path)) == sounds.LongClip(str(path), (1 << 20) + 1, 1, 8000)
