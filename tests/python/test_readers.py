# SPDX-License-Identifier: GPL-3.0-or-later
"""Binary formats: each file is made here, and must read back as the array that went in."""

import glob
import json
import struct
import tarfile

import numpy as np
import pmt
import pytest
import soundfile
from gnuradio import blocks, gr
from gnuradio.chowliu.readers import RecordingError, RecordingWarning, open_recording
from gnuradio.chowliu.readers import lineup, recording as recording_module

pytestmark = pytest.mark.filterwarnings("error::gnuradio.chowliu.readers.RecordingWarning")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(recording_module, "BLOCK_BYTES", 5000)


def counts(channels=3, samples=2000, seed=0):
    """Values that every sample type holds."""
    return np.random.default_rng(seed).integers(-128, 128, (channels, samples))


def iq_counts(channels=3, samples=2000):
    return counts(channels, samples) + 1j * counts(channels, samples, 1)


def frames(x, scalar):
    scalars = np.stack([x.real.T, x.imag.T], -1) if np.iscomplexobj(x) else x.T
    dtype = np.dtype(scalar)
    return (scalars + (dtype.kind == "u") * 2 ** (8 * dtype.itemsize - 1)).astype(dtype).tobytes()


def write(name, data):
    with open(name, "wb") as file:
        file.write(data)
    return name


def write_sigmf(stem, data, datatype="cf32_le", captures=(), annotations=(), **fields):
    def core(entries):
        return {f"core:{key}": value for key, value in entries.items()}

    meta = {"global": core({"datatype": datatype, **fields}),
            "captures": list(map(core, captures)), "annotations": list(map(core, annotations))}
    write(f"{stem}.sigmf-data", data)
    return write(f"{stem}.sigmf-meta", json.dumps(meta).encode())


def assert_reads(files, want, **options):
    recording = open_recording(files, **options)
    np.testing.assert_array_equal(recording.read(), want)
    return recording


@pytest.mark.parametrize("kind", "rc")
@pytest.mark.parametrize("name", ["i8", "u8"] + [
    f"{name}_{order}" for name in ("f32", "f64", "i16", "i32", "u16", "u32")
    for order in ("le", "be")])
def test_sigmf_datatypes(kind, name):
    x = iq_counts() if kind == "c" else counts()
    scalar = f"{'>' if name.endswith('be') else '<'}{name[0]}{int(name[1:3]) // 8}"
    assert_reads(write_sigmf("a", frames(x, scalar), kind + name, num_channels=3), x)


@pytest.mark.parametrize("name", ["run.1", "run.1.sigmf-meta", "run.1.sigmf-data", "run.1.sigmf-"])
def test_sigmf_opens_by_any_name(name):
    x = iq_counts()
    write_sigmf("run.1", frames(x, "f4"), num_channels=3, sample_rate=2.4e6)
    assert assert_reads(name, x).sample_rate == 2.4e6


def test_sigmf_skips_headers_and_trailer():
    x = iq_counts()
    data = b"H" * 5 + frames(x[:, :700], "f4") + b"H" * 11 + frames(x[:, 700:], "f4") + b"T" * 3
    captures = [{"sample_start": 50, "header_bytes": 5}, {"sample_start": 750, "header_bytes": 11}]
    assert_reads(write_sigmf("a", data, captures=captures, num_channels=3, trailing_bytes=3,
                             offset=50), x)


def test_sigmf_file_for_each_channel_collection_and_archive():
    x = iq_counts()
    files = [write_sigmf(f"rx{i}", frames(x[i:i + 1], "i2"), "ci16_le") for i in range(3)]
    streams = [{"name": f"rx{i}"} for i in range(3)]
    write("all.sigmf-collection", json.dumps({"collection": {"core:streams": streams}}).encode())
    with tarfile.open("all.sigmf", "w") as archive:
        for name in files:
            archive.add(name)
            archive.add(name.replace("meta", "data"))
    for names in (files, "all.sigmf-collection", "all.sigmf", sorted(glob.glob("rx*"))):
        assert assert_reads(names, x).labels == ["rx0", "rx1", "rx2"]


@pytest.mark.parametrize("lengths, reach, is_cut", [
    ((2000, 1100), 5000, True), ((1100, 1100), 5000, False), ((1100, 1100), 800, True),
    ((800, 800), 800, False)], ids=["end together", "hint", "out of reach", "no time in common"])
def test_sigmf_files_are_cut_by_their_times_where_a_hint_cannot_serve(lengths, reach, is_cut,
                                                                      monkeypatch):
    monkeypatch.setattr(lineup, "MAX_DELAY", reach)
    x = iq_counts(2)
    rows = x[:1, :lengths[0]], x[1:, 900:900 + lengths[1]]
    files = [write_sigmf(f"rx{i}", frames(row, "f4"), sample_rate=100,
                         captures=[{"sample_start": 0, "datetime": f"2024-01-01T00:00:0{9 * i}Z"}])
             for i, row in enumerate(rows)]
    if is_cut:
        with pytest.warns(RecordingWarning, match="differ in start"):
            recording = assert_reads(files, x[:, 900:lengths[0]])
    else:
        recording = assert_reads(files, np.vstack(rows))
    assert len({mark.time for _, mark in recording.marks()}) == (1 if is_cut else 2)


def test_sigmf_marks_only_what_changes():
    captures = [
        {"sample_start": 0, "frequency": 1e8, "datetime": "1970-01-01T00:01:00.000Z"},
        {"sample_start": 500, "frequency": 1e8, "datetime": "1970-01-01T00:01:00.016Z"},  # rounded
        {"sample_start": 900, "datetime": "1970-01-01T00:01:05.250Z"},
        {"sample_start": 1500, "frequency": 2e8}]
    name = write_sigmf("a", frames(iq_counts(), "f4"), captures=captures, num_channels=3,
                       sample_rate=30000)
    with pytest.warns(RecordingWarning, match="gap before sample 900$"):
        recording = open_recording(name)
    marks = [(channel, m.position, sum(m.time), m.center_frequency)
             for channel, m in recording.select(start=300).marks()]
    assert marks == [(None, 0, 60.01, 1e8), (None, 600, 65.25, 1e8), (None, 1200, 65.27, 2e8)]
    assert recording.stretches() == [(0, 1500), (1500, 2000)]


def test_sigmf_global_index_shows_a_gap_in_one_channel():
    whole = [{"sample_start": 0, "global_index": 0}]
    files = [write_sigmf(stem, frames(iq_counts(1), "f4"), captures=captures, sample_rate=100)
             for stem, captures in [("a", whole),
                                    ("b", whole + [{"sample_start": 1000, "global_index": 1050}])]]
    with pytest.warns(RecordingWarning, match="b.sigmf-meta.*gap"):
        channel, mark = open_recording(files).marks()[-1]
    assert (channel, mark.position, mark.time) == (1, 1000, (10, 0.5))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_sigmf_saved_by_windows(encoding):
    name = write_sigmf("a", frames(counts(), "f4"), "rf32_le", num_channels=3.0)
    with open(name) as file:
        write(name, file.read().encode(encoding))
    assert_reads(name, counts())


@pytest.mark.parametrize("fields, cause", [
    ('"core:datatype": "cf16_le"', 'core:datatype is "cf16_le"'),
    ('"core:datatype": "ci16"', 'core:datatype is "ci16"'),
    ("", "core:datatype is missing"),
    ('"core:datatype": "ri8", "core:num_channels": "3"', 'core:num_channels is "3"'),
    ('"core:datatype": "ri8", "core:num_channels": 0', "core:num_channels is 0"),
    ('"core:datatype": "ri8", "num_channels": 3', "must be spelt 'core:num_channels'"),
    ('"core:datatype": "ri8", "core:sample_rate": -1', "core:sample_rate is -1"),
    ('"core:datatype": "ri8", "core:datatype": "ci8"', "given twice"),
    ('"core:datatype": "ri8",', "not valid JSON"),
    ('"core:datatype": "ri8", "core:dataset": "b.bin"', "no data file: b.bin"),
])
def test_sigmf_faults_are_named(fields, cause):
    write("a.sigmf-data", bytes(60))
    with pytest.raises(RecordingError, match=f"a.sigmf-meta.*{cause}"):
        open_recording(write("a.sigmf-meta", b'{"global": {%s}}' % fields.encode()))


def test_sigmf_shorter_than_its_annotations():
    name = write_sigmf("a", bytes(800), annotations=[{"sample_start": 90, "sample_count": 20}])
    with pytest.warns(RecordingWarning, match="cut short.* 100 .* 110"):
        open_recording(name)


@pytest.mark.parametrize("suffix, scalar", [
    ("cf32", "f4"), ("cfile", "f4"), ("cs16", "i2"), ("cs8", "i1"), ("CU8", "u1"), ("f32", "f4")])
def test_raw_by_suffix_or_format(suffix, scalar):
    x = counts() if suffix == "f32" else iq_counts()
    assert_reads([write(f"{i}.{suffix}", frames(x[i:i + 1], scalar)) for i in range(3)], x)
    assert_reads(write("all.bin", frames(x, scalar)), x, format=suffix, interleaved=3)


def test_large_blocks_are_mapped_in_the_files_own_type(monkeypatch):
    monkeypatch.setattr(recording_module, "BLOCK_BYTES", 300_001)
    x = iq_counts(3, 70_000)
    block = next(assert_reads(write("a.cs16", frames(x, "i2")), x, interleaved=3).blocks())
    assert (block.dtype, block.strides, block.flags.writeable) == (np.int16, (4, 12, 2), False)


def test_raw_faults():
    with pytest.raises(RecordingError, match="a.bin.*--format"):
        open_recording(write("a.bin", bytes(80)))
    with pytest.raises(RecordingError, match="a.cf32 is complex, but b.f32 is real"):
        open_recording([write("a.cf32", bytes(80)), write("b.f32", bytes(40))])
    with pytest.warns(RecordingWarning, match="c.cf32: cut short.* 3 bytes"):
        open_recording(write("c.cf32", bytes(83)))
    with pytest.warns(RecordingWarning, match="d.cf32.*differ in length.*last 2 of its 12"):
        assert open_recording(["a.cf32", write("d.cf32", bytes(96))]).samples == 10


def test_file_that_shrinks():
    recording = open_recording(write("a.cf32", bytes(800)))
    write("a.cf32", bytes(80))
    with pytest.raises(RecordingError, match="shrank"):
        recording.read()


def test_mixed_types_meet_at_full_scale():
    x = iq_counts(2)
    assert_reads([write("a.cs8", frames(x[:1], "i1")), write("b.cf32", frames(x[1:] / 128, "f4"))],
                 x / 128)


@pytest.mark.parametrize("arrange", [np.asarray, np.transpose, np.asfortranarray,
                                     lambda x: x.astype(">c16")])
def test_npy(arrange):
    np.save("a.npy", arrange(iq_counts()))
    assert_reads("a.npy", iq_counts())


def test_npy_faults():
    np.save("a.npy", counts())
    with open("a.npy", "r+b") as file:
        file.truncate(1000)
    np.save("b.npy", np.array([{}, {}]))
    for name, cause in (("a.npy", "cut short"), ("b.npy", "no array of numbers")):
        with pytest.raises(RecordingError, match=cause):
            open_recording(name)


def test_selection():
    x = iq_counts(5)
    recording = open_recording(write("a.cs16", frames(x, "i2")), interleaved=5)
    part = recording.select(["4", 0, 2], 100, 1900).select([2, "4"], 10)
    assert (part.labels, part.first_sample) == (["2", "4"], 110)
    np.testing.assert_array_equal(part.read(), x[[2, 4], 110:1900])
    for selection, cause in (({"channels": ["x"]}, "no channel 'x'"), ({"start": 2000}, "2,000"),
                             ({"channels": [1, 1]}, "twice")):
        with pytest.raises(RecordingError, match=cause):
            recording.select(**selection)


@pytest.mark.parametrize("format, subtype, endian, scale", [
    ("WAV", "PCM_U8", "FILE", 1), ("WAV", "PCM_16", "BIG", 2**8), ("WAV", "PCM_24", "BIG", 2**24),
    ("WAVEX", "PCM_24", "FILE", 2**24), ("RF64", "PCM_32", "FILE", 2**24),
    ("FLAC", "PCM_16", "FILE", 2**8), ("FLAC", "PCM_24", "FILE", 2**24)])
def test_audio(format, subtype, endian, scale):
    soundfile.write("a", (counts().T << 24).astype("i4"), 44100, subtype, endian, format)
    assert assert_reads("a", counts() * scale).sample_rate == 44100


@pytest.mark.parametrize("subtype, dtype", [("FLOAT", "f4"), ("DOUBLE", "f8"), ("ULAW", "i2")])
def test_audio_as_soundfile_reads_it(subtype, dtype):
    soundfile.write("a.wav", counts().T / 128, 8000, subtype)
    assert_reads("a.wav", soundfile.read("a.wav", dtype=np.dtype(dtype).name)[0].T)


def riff(channels, width, bits, *chunks):
    frame = channels * width
    form = struct.pack("<HHIIHH", 1, channels, 8000, 8000 * frame, frame, bits)
    body = b"".join(name + struct.pack("<I", len(data)) + data + bytes(len(data) % 2)
                    for name, data in [(b"fmt ", form), *chunks])
    return b"RIFF" + struct.pack("<I", len(body) + 4) + b"WAVE" + body


def test_kiwisdr_data_chunks_are_all_read():
    x = iq_counts(2, 2048)
    for name, row in zip("ab", x):
        pieces = [frames(piece[None], "i2") for piece in np.split(row, 4)]
        chunks = [chunk for piece in pieces for chunk in ((b"kiwi", bytes(10)), (b"data", piece))]
        write(f"{name}.wav", riff(2, 2, 16, *chunks))
    assert assert_reads(["a.wav", "b.wav"], x).labels == ["a", "b"]


@pytest.mark.parametrize("store", [lambda x: x << 8, lambda x: x, lambda x: x & 0xFFFFFF])
def test_24_bits_in_4_bytes(store):
    x = counts() * 60001
    assert_reads(write("a.wav", riff(3, 4, 24, (b"data", frames(store(x), "i4")))), x << 8)


def test_wav_with_other_chunks_and_a_tag():
    data = riff(3, 2, 16, (b"JUNK", b"odd"), (b"data", frames(counts(), "i2")), (b"LIST", b"INFO"))
    assert_reads(write("a.wav", data + b"TAG" + bytes(125)), counts())


@pytest.mark.parametrize("declared", [0, 600])
def test_wav_that_was_never_closed(declared):
    data = frames(counts(), "i2")
    with pytest.warns(RecordingWarning, match=f"declares {declared} bytes.*12,000 follow"):
        assert_reads(write("a.wav", riff(3, 2, 16, (b"data", data[:declared])) + data[declared:]),
                     counts())


@pytest.mark.parametrize("format", ["WAV", "RF64", "FLAC"])
def test_audio_cut_short(format):
    soundfile.write("a", counts(3, 20000).T.astype("i2"), 8000, format=format)
    with open("a", "r+b") as file:
        file.truncate(file.seek(0, 2) - 6000)
    if format == "FLAC":
        with pytest.raises(RecordingError, match="cut short"):
            open_recording("a")
    else:
        with pytest.warns(RecordingWarning, match="cut short: 6,000 bytes"):
            assert_reads("a", counts(3, 20000)[:, :19000])


def test_wav_faults():
    with pytest.raises(RecordingError, match="unsupported encoding: 36-bit"):
        open_recording(write("a.wav", riff(1, 5, 36, (b"data", bytes(50)))))
    with pytest.raises(RecordingError, match="no data chunk"):
        open_recording(write("a.wav", riff(1, 2, 16)))
    for rate in (44100, 48000):
        soundfile.write(f"{rate}.wav", np.zeros(10), rate)
    with pytest.raises(RecordingError, match="44100.wav has 44100 Hz, but 48000.wav has 48000 Hz"):
        open_recording(["44100.wav", "48000.wav"])


@pytest.mark.parametrize("files", [1, 2, 4])
def test_iq_pairs_channels(files):
    x = counts(4).astype("i2")
    for i, rows in enumerate(np.split(x, files)):
        soundfile.write(f"{i}.wav", rows.T, 8000)
    names = [f"{i}.wav" for i in range(files)]
    assert assert_reads(names, x[::2] + 1j * x[1::2], iq=True).is_complex


def test_iq_needs_pairs():
    soundfile.write("a.wav", counts().T / 128, 8000)
    with pytest.raises(RecordingError, match="in pairs"):
        open_recording("a.wav", iq=True)


def record_file_meta(x, detached, tags=()):
    graph = gr.top_block()
    tags = [gr.python_to_tag({"offset": offset, "key": pmt.intern(key), "value": value,
                              "srcid": pmt.PMT_F}) for offset, key, value in tags]
    sink = blocks.file_meta_sink(8 * len(x), "a.dat", 1000, 1, blocks.GR_FILE_FLOAT, True, 300,
                                 pmt.make_dict(), detached)
    graph.connect(blocks.vector_source_c(x.T.ravel().tolist(), False, len(x), tags), sink)
    graph.run()
    sink.close()
    return "a.dat"


@pytest.mark.parametrize("detached", [False, True])
def test_file_meta(detached):
    recording = assert_reads(record_file_meta(iq_counts(), detached), iq_counts())
    assert (recording.sample_rate, len(recording.marks())) == (1000, 1)


@pytest.mark.parametrize("detached", [False, True])
def test_file_meta_tags(detached):
    time = pmt.make_tuple(pmt.from_uint64(9), pmt.from_double(0.5))
    tags = [(0, "rx_freq", pmt.from_double(1e8)), (700, "rx_time", time),
            (1400, "rx_freq", pmt.from_double(2e8))]
    with pytest.warns(RecordingWarning, match="gap before sample 700$"):
        recording = assert_reads(record_file_meta(iq_counts(), detached, tags), iq_counts())
    assert recording.stretches() == [(0, 1400), (1400, 2000)]


@pytest.mark.parametrize("detached", [False, True])
def test_file_meta_cut_short(detached):
    with open(record_file_meta(iq_counts(), detached), "r+b") as file:
        file.truncate(file.seek(0, 2) - 240)
    with pytest.warns(RecordingWarning, match="cut short"):
        assert_reads("a.dat", iq_counts()[:, :-10])
