# SPDX-License-Identifier: GPL-3.0-or-later
"""One table, written as loggers and spreadsheets write it, must read back the same."""

import codecs
import signal
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from gnuradio.chowliu.readers import RecordingError, RecordingWarning, open_recording
from gnuradio.chowliu.readers.frame import frame_samples
from gnuradio.chowliu.readers.table import body, grid

pytestmark = pytest.mark.filterwarnings("error::gnuradio.chowliu.readers.RecordingWarning")

X = np.random.default_rng(0).normal(0, 900, (3, 500)).round(2)
NAMES = ["north", "süd", "east"]
HOUR, DAY = 3600, 86400


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(body, "_CHUNK_CELLS", 450)
    monkeypatch.setattr(grid, "_CHUNK", 190)


def lines(x=X, number="{:.2f}".format, separator=",", times=None, time_name="time", names=NAMES):
    rows = [list(names), *([number(value) for value in row] for row in x.T)]
    if times is not None:
        rows = [[str(time), *row] for time, row in zip([time_name, *times], rows)]
    return [separator.join(row) for row in rows]


def write(rows, name="a.csv", encoding="utf-8", end="\n"):
    with open(name, "wb") as file:
        file.write((end.join(rows) + end).encode(encoding))
    return name


def stamps(form, step=DAY, start=datetime(2024, 1, 1)):
    return [f"{start + timedelta(seconds=step * i):{form}}" for i in range(X.shape[1])]


def assert_reads(files, want=X, labels=NAMES, rate=None, **options):
    recording = open_recording(files, **options)
    np.testing.assert_allclose(recording.read(), want, rtol=1e-14)
    assert (recording.labels, recording.sample_rate) == (labels, pytest.approx(rate, rel=1e-4))


def german(value):
    return f"{value:,.2f}".translate(str.maketrans(",.", ".,"))


PLAIN = lines()
SAME = {
    "plain": PLAIN,
    "tabs": lines(separator="\t"),
    "spaces": ["  " + line for line in lines(separator="   ")],
    "padded": lines(separator=" , "),
    "quoted": lines(number='"{:,.2f}"'.format),
    "exponents": lines(number="{:.8E}".format),
    "german": lines(number=german, separator=";"),
    "french": lines(number=lambda v: german(v).replace(".", "\u202f"), separator=";"),
    "quoted decimal commas": lines(number=lambda v: f'"{v}"'.replace(".", ",")),
    "minus sign": lines(number=lambda v: str(v).replace("-", "\u2212")),
    "title": ["Levels, 2024", "", *PLAIN],
    "preamble": ["sep=,", "Rate,1000,", "Gain,20,", "17,4,1", ",,", *PLAIN],
    "group row": ["Site A,,Site B", *PLAIN],
    "units": [PLAIN[0], "V,mA,[deg]", *PLAIN[1:]],
    "comments": ["# by a logger", "# " + PLAIN[0], *PLAIN[1:300], "# a pause", *PLAIN[300:]],
    "empty rows": [PLAIN[0], "", *PLAIN[1:9], " ", *PLAIN[9:], ",,", ",,", ""],
    "trailing separators": [line + ",," for line in PLAIN],
    "pandas index": lines(times=range(500), time_name=""),
    "sample numbers": lines(times=range(1, 501), time_name="Sample"),
    "R row names": [PLAIN[0], *lines(times=range(1, 501))[1:]],
}


@pytest.mark.parametrize("name", SAME)
def test_spellings(name):
    assert_reads(write(SAME[name]))


@pytest.mark.parametrize("encoding, end", [
    ("utf-8-sig", "\r\n"), ("cp1252", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r"),
    ("utf-8", "\r\r\n")])
@pytest.mark.parametrize("repeats", [1, 30])
def test_encodings_and_line_ends(encoding, end, repeats, monkeypatch):
    monkeypatch.setattr(body, "_CHUNK_CELLS", 30000)
    x = np.tile(X, repeats)
    assert_reads(write(lines(x), encoding=encoding, end=end), x)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_byte_order_mark_before_a_number(encoding):
    assert_reads(write(PLAIN[1:], encoding=encoding), labels=["0", "1", "2"])


def test_named_encoding():
    names = ["север", "юг", "восток"]
    assert_reads(write(lines(names=names), encoding="cp1251"), labels=names, encoding="cp1251")


def test_no_header_or_a_header_of_numbers():
    assert_reads(write(PLAIN[1:]), labels=["0", "1", "2"])
    assert_reads(write(["A title", *PLAIN[1:]]), labels=["0", "1", "2"])
    assert_reads(write(lines(names="012")), labels=["0", "1", "2"])
    names = ["100", "250", "500"]
    assert_reads(write(lines(names=names, times=np.arange(500) / 8)), labels=names, rate=8)


@pytest.mark.parametrize("name, times, rate", [
    ("time", np.arange(500) / 1000, 1000),
    ("t", (np.arange(500) / 44100).round(6), 44100),
    ("Time (ms)", range(0, 1000, 2), 500),
    ("timestamp", range(1_700_000_000_000, 1_700_000_005_000, 10), 100),
    ("time", np.arange(500) + np.r_[0, np.random.default_rng(1).uniform(-0.3, 0.3, 498), 0], 1),
    ("Date", range(45292, 45792), 1 / DAY),
    ("date", stamps("%Y%m%d"), 1 / DAY),
    ("MESS_DATUM", stamps("%Y%m%d%H", HOUR), 1 / HOUR),
    ("time", stamps("%Y%m%d%H%M%S", 10), 0.1),
    ("when", stamps("%Y-%m-%d %H:%M CET", 60), 1 / 60),
    ("when", stamps("%Y-%m-%d"), 1 / DAY),
    ("when", stamps("%d.%m.%Y"), 1 / DAY),
    ("when", stamps("%d/%m/%y"), 1 / DAY),
    ("when", stamps("%m/%d/%Y"), 1 / DAY),
    ("when", stamps("%d %B %Y"), 1 / DAY),
    ("when", stamps("%d/%m/%Y %H:%M", 600), 1 / 600),
    ("when", stamps("%m/%d/%Y %I:%M:%S %p", HOUR), 1 / HOUR),
    ("when", stamps("%Y-%m-%dT%H:%M:%S.%fZ", 0.01), 100),
    ("when", stamps("%H:%M:%S", 1, datetime(2024, 1, 1, 23, 58)), 1),
    ("when", stamps("%Y-%m-%d %H:%M+02:00", HOUR)[:200]
     + stamps("%Y-%m-%d %H:%M+01:00", HOUR)[199:], 1 / HOUR),
    ("Date,Time", stamps("%d.%m.%Y,%H:%M", 900), 1 / 900),
    ("Year,Month,Day", stamps("%Y,%m,%d"), 1 / DAY),
])
def test_time_gives_the_rate(name, times, rate):
    assert_reads(write(lines(times=times, time_name=name)), rate=rate)


def test_names_above_units_and_statistics():
    header, *rows = lines(times=range(0, 1000, 2))
    assert_reads(write([header, "ms,degC,rel,mbar", ",Avg,Min,Max", *rows]), rate=500)


def test_a_row_of_absent_units_is_no_data():
    assert_reads(write([PLAIN[0], "-,-,-", *PLAIN[1:]]))


def test_clock_coarser_than_the_rows():
    with pytest.warns(RecordingWarning, match="rows share their times"):
        recording = open_recording(write(lines(times=stamps("%H:%M:%S", 0.1))))
    assert (recording.samples, recording.sample_rate) == (500, pytest.approx(10, rel=0.03))


def test_a_rising_signal_is_no_clock():
    x = np.vstack([np.abs(X[0]).cumsum().round(2), X[1:]])
    assert_reads(write(lines(x, names=["T", "b", "c"])), x, ["T", "b", "c"])


@pytest.mark.parametrize("order", [1, -1])
def test_missing_rows_become_nan_in_either_order(order):
    header, *rows = lines(times=stamps("%Y-%m-%d"))
    del rows[200:203]
    want = X.copy()
    want[:, 200:203] = np.nan
    with pytest.warns(RecordingWarning, match="missing rows: 3 in all"):
        assert_reads(write([header, *rows[::order]]), want, rate=1 / DAY)


def test_working_days_are_taken_as_even():
    with pytest.warns(RecordingWarning, match="uneven"):
        recording = open_recording(write(lines(times=pd.bdate_range("2024-01-01", periods=500))))
    np.testing.assert_allclose(recording.read(), X)


@pytest.mark.parametrize("row", [0, 1, 450])
@pytest.mark.parametrize("cell, missing", [
    ("", []), ("NaN", []), ("#DIV/0!", []), ("n/a", []), ("-9999.0", ["-9999"]), ("Err", ["Err"])])
def test_missing_cells(row, cell, missing):
    rows, want = list(PLAIN), X.copy()
    rows[row + 1] = ",".join([cell, *rows[row + 1].split(",")[1:]])
    want[0, row] = np.nan
    with pytest.warns(RecordingWarning, match="1 in 'north'"):
        assert_reads(write(rows), want, missing=missing)


@pytest.mark.parametrize("mark, late", [("", 1), ("NA", 1), ("NA", 0)])
@pytest.mark.parametrize("count", [1, 50, 300])
@pytest.mark.parametrize("has_header", [True, False])
def test_channels_that_start_late_cost_no_row(mark, late, count, has_header):
    want = X.copy()
    want[late:, :count] = np.nan
    rows = lines(want, lambda value: mark if np.isnan(value) else str(value))[not has_header:]
    with pytest.warns(RecordingWarning, match="missing"):
        assert_reads(write(rows), want, NAMES if has_header else ["0", "1", "2"])


def test_single_columns_stay_in_step():
    want = X[:2].copy()
    want[0, 149:152] = np.nan
    columns = [[name, *("" if np.isnan(v) else str(v).replace(".", ",") for v in row), "", ""]
               for name, row in zip(NAMES, want)]
    with pytest.warns(RecordingWarning, match="3 in 'north'"):
        assert_reads([write(column, f"{i}.csv") for i, column in enumerate(columns)], want,
                     NAMES[:2])


@pytest.mark.parametrize("name, cell, note", [("status", "raw", "left out: 'status'"),
                                              ("spare", "", "empty columns.*'spare'")])
def test_other_columns_are_named(name, cell, note):
    with pytest.warns(RecordingWarning, match=note):
        assert_reads(write([f"{PLAIN[0]},{name}", *(f"{line},{cell}" for line in PLAIN[1:])]))


def test_totals_are_left_out():
    with pytest.warns(RecordingWarning, match="from line 502"):
        assert_reads(write([*lines(times=range(500)), "Total,1,2,3"]), rate=1)


def test_files_are_lined_up_by_time():
    days = stamps("%d.%m.%Y")
    ranges = {"a": slice(0, 480), "b": slice(30, 500), "c": slice(7, 490)}
    files = [write(lines(np.vstack([row, row + 1])[:, part], german, ";", days[part], "Datum",
                         ["Mittel", "Max"]), f"{name}.csv")
             for (name, part), row in zip(ranges.items(), X)]
    with pytest.warns(RecordingWarning, match="differ in start"):
        assert_reads(files, X[:, 30:480], list(ranges), 1 / DAY, columns=["mittel"])


def test_files_that_cannot_be_lined_up():
    first = write(lines(times=range(500)))
    for times, cause in ((range(600, 1100), "no time in common"),
                         (range(0, 1000, 2), "a.csv has 1 Hz, but b.csv has 0.5 Hz")):
        with pytest.raises(RecordingError, match=cause):
            open_recording([first, write(lines(times=times), "b.csv")])
    with pytest.warns(RecordingWarning), pytest.raises(RecordingError, match="such as 'day 001'"):
        open_recording([first, write(lines(times=stamps("day %j")), "b.csv")])


def changed(rows, line, text):
    return [*rows[:line - 1], text, *rows[line:]]


TIMED = lines(times=range(500))


@pytest.mark.parametrize("rows, cause", [
    (changed(PLAIN, 2, "about 3,4.5,5"), "line 2, column 'north': 'about 3'"),
    (changed(PLAIN, 3, "(1.5),(2.5),(3.5)"), "line 3, column 'north'"),
    (changed(PLAIN, 460, "1,<0.5,2"), "line 460, column 'süd': '<0.5'"),
    (changed(PLAIN, 4, PLAIN[0]), "line 4, column 'north': 'north'"),
    *((changed(PLAIN, line, "1,2,3,4,5,6"), f"line {line} has more cells")
      for line in (2, 152, 153, 460)),
    (changed(PLAIN, 460, '1,"2,3'), "line 460: a quote is never closed"),
    (changed(SAME["german"], 460, "1.5;2;3"), "line 460.*decimal mark is taken to be ','"),
    (["a;b", *["1.234;987", "5;2.000"] * 9], "'1.234'.*--decimal"),
    (changed(TIMED, 300, "12,1,2,3"), "line 300: the time turns back"),
    (changed(TIMED, 300, "297,1,2,3"), "line 300: the time repeats"),
    (changed(TIMED, 300, ",1,2,3"), "line 300: the time is missing"),
    (changed(TIMED, 501, "1e9,1,2,3"), "line 501: the time jumps"),
    (lines(X[:, :12], times=[f"01/{i:02}/2023" for i in range(1, 13)]), "--day-first"),
    ([PLAIN[0], *(f"{line} mV" for line in PLAIN[1:])], "line 2, column 'east'.* mV"),
    (lines(X.T, names=[]), "transposed: it has 500 columns of 3 values"),
    (lines(times=[f"{i // 2},{'AB'[i % 2]}" for i in range(500)], time_name="time,site"),
     "a row for each of 'A', 'B'"),
    (PLAIN[:2], "too short"),
    (PLAIN[:1], "no column of numbers"),
])
def test_faults_name_the_line_and_the_cause(rows, cause):
    with pytest.raises(RecordingError, match=f"a.csv: .*{cause}"):
        open_recording(write(rows))


def test_ctrl_c_is_no_fault_of_the_file(monkeypatch):
    name = write(PLAIN[1:])
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(codecs.getincrementaldecoder("utf-8"), "_buffer_decode",
                      lambda *_: signal.default_int_handler(signal.SIGINT, None))
        open_recording(name)


def test_options_settle_what_is_ambiguous():
    assert_reads(write(["a;b", *["1.234;987", "5;2.000"] * 9]),
                 np.tile([[1234, 5], [987, 2000]], 9), ["a", "b"], decimal=",")
    with pytest.warns(RecordingWarning, match="left out: 'time'"):
        assert_reads(write(changed(TIMED, 300, "12," + PLAIN[299])), time_column="none")
    assert_reads(write(lines(X[:, :12], times=[f"01/{i:02}/2023" for i in range(1, 13)])),
                 X[:, :12], rate=1 / DAY, day_first=False)


def test_data_frames_follow_the_same_rules():
    frame = pd.DataFrame(X.T, columns=NAMES, index=pd.date_range("2024", periods=500, freq="10ms"))
    for variant in (frame, frame[::-1], frame.reset_index(),
                    frame.reset_index(drop=True).assign(time=np.arange(500) / 100)):
        x, settings = frame_samples(variant, {"alpha": 0.1})
        np.testing.assert_array_equal(x, X)
        assert settings == {"labels": NAMES, "sample_rate": 100, "alpha": 0.1}
    assert np.shares_memory(frame_samples(frame, {})[0], frame.to_numpy())
    assert np.isnan(frame_samples(frame.drop(frame.index[7]), {})[0][:, 7]).all()
    with pytest.warns(RecordingWarning, match="'site'"):
        assert frame_samples(frame.assign(site="A"), {})[1]["labels"] == NAMES
