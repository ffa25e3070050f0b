"""limbsmith-cryptonight, as users run it. No test here depends on a speed."""

import json
import os
import pty
import re
import resource
import signal
import subprocess
from pathlib import Path

import pytest

# The first two are CryptoNote Standard 008's.
EMPTY = "eb14e8a833fac6fe9a43b57b336789c46ffe93f2868452240720607b14387e11"
TEST = "a084f01d1437a09c6985401b60d43554ae105802c5f5d8a9b3253649c0be6605"
LITE_EMPTY = "4cec4a947f670ffdd591f89cdb56ba066c31cd093d1d4d7ce15d33704c090611"
TEST_TEXT = b"This is a test"
TEST_HEX = TEST_TEXT.hex()


@pytest.fixture
def cn(app):
    return app("limbsmith-cryptonight")


def errors(result):
    return re.findall(r"error: (.*)", result.stderr)


def test_stdin_is_hashed_as_it_is(cn, device):
    result = cn("--device", device, stdin=TEST_TEXT)
    assert (result.returncode, result.stdout) == (0, f"{TEST}  -\n")
    assert f"running on {'GPU' if device == 'gpu' else 'the CPU'}" in result.stderr
    assert cn("--device", device, "--lite").stdout == f"{LITE_EMPTY}  -\n"


def test_files_of_any_length_agree_with_their_hex_lines(cn, device, tmp_path):
    sizes = [137, 0, 65536, 135, 200_000, 136, 65537]
    contents = [bytes(i % 256 for i in range(size)) for size in sizes]
    for size, content in zip(sizes, contents, strict=True):
        (tmp_path / str(size)).write_bytes(content)
    lines = cn("--device", "cpu", "--hex", stdin="\n".join(map(bytes.hex, contents))).stdout
    result = cn("--device", device, "--memory", "6M", *sizes, cwd=tmp_path)
    expected = [f"{digest}  {size}" for digest, size in zip(lines.split(), sizes, strict=True)]
    assert result.stdout.splitlines() == expected
    assert expected[1] == f"{EMPTY}  0"


def test_unreadable_files_are_reported_and_the_others_hashed(cn, tmp_path):
    (tmp_path / "good").write_bytes(TEST_TEXT)
    result = cn("absent", "good", ".", "/proc/self/mem", "-", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (1, f"{TEST}  good\n{EMPTY}  -\n")
    assert errors(result) == [
        "cannot read absent: No such file or directory",
        "cannot read .: it is a directory",
        "cannot read /proc/self/mem: Input/output error",
    ]


def test_names_are_printed_as_sha256sum_prints_them(cn, tmp_path):
    names = ["a b", "back\\slash", "two\nlines", "a\rb", "[a,b]", "[]", "++", "%%", "{}", "é"]
    for name in [*names, "--lite"]:
        (tmp_path / name).touch()
    shown = [*names, "--lite"]
    shown[1:4] = ["back\\\\slash", "two\\nlines", "a\\rb"]
    expected = "".join("\\" * ("\\" in name) + f"{EMPTY}  {name}\n" for name in shown)
    assert cn("--", *names, "--lite", cwd=tmp_path).stdout == expected
    assert cn(*names, "--", "--lite", cwd=tmp_path).stdout == expected


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="ASan reserves more than the limit")
def test_a_file_larger_than_the_memory_allowed_is_streamed(cn, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (64 << 20, 64 << 20))

    with (tmp_path / "huge").open("wb") as file:
        file.truncate(100 << 20)
    result = cn("--device", "cpu", "huge", cwd=tmp_path, preexec_fn=limit)
    assert (
        result.stdout == "84f1b63962037a89b06c5080177fa8c8fe2bde247f56f7bb9cee9cd83e0c6628  huge\n"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_hex_lines_are_read_as_people_save_them(cn, encoding):
    lines = ["# a note", TEST_HEX.upper(), "", f" 0x{TEST_HEX} // more", TEST_TEXT.hex(" "), "0x"]
    result = cn("--hex", stdin="\r\n".join(lines).encode(encoding))
    assert (result.returncode, result.stdout.split()) == (0, [TEST, EMPTY, TEST, TEST, EMPTY])
    assert re.findall(r"line (\d) has no digits", result.stderr) == ["3"]


def test_no_lines_give_no_digests(cn):
    result = cn("--hex")
    assert (result.returncode, result.stdout) == (0, "")


def test_bad_hex_lines_are_named_and_the_others_hashed(cn, device):
    lines = ["abc", TEST_HEX, "12g4", "1 2", "-1", "00é", "0x0x00", "00;11", ""]
    result = cn("--device", device, "--hex", stdin="\n".join(lines) + "\n")
    assert (result.returncode, result.stdout.split()) == (1, [TEST, EMPTY])
    assert errors(result) == [
        "line 1: an odd number of hex digits ends at column 3; a byte takes two",
        'line 3: "g" at column 3 is not a hex digit',
        "line 4: an odd number of hex digits ends at column 1; a byte takes two",
        'line 5: "-" at column 1 is not a hex digit',
        'line 6: "é" at column 3 is not a hex digit',
        'line 7: "x" at column 4 is not a hex digit',
        'line 8: ";" at column 3 is not a hex digit',
    ]


def test_json_says_where_each_input_came_from(cn, tmp_path):
    (tmp_path / "list").write_text(f"zz\n{TEST_HEX}\n")
    result = cn("--hex", "--json", "list", cwd=tmp_path)
    assert json.loads(result.stdout) == {"digest": TEST, "file": "list", "line": 2}
    assert errors(result) == ['list: line 1: "z" at column 1 is not a hex digit']
    assert cn.json() == [{"digest": EMPTY, "file": "-"}]


def test_each_line_is_answered_while_the_input_stays_open(cn, device):
    with cn.start("--device", device, "--hex") as process:
        for line, digest in [(TEST_HEX, TEST), ("", EMPTY)]:
            print(line, file=process.stdin, flush=True)
            assert process.stdout.readline() == f"{digest}\n"
        process.send_signal(signal.SIGTERM)
        assert process.wait(timeout=60) == 128 + signal.SIGTERM


def test_many_batches_keep_their_order(cn, device):
    count = 70_000 if device == "gpu" else 70
    is_test = [i * i % 7 == 1 for i in range(count)]
    lines = "".join(f"{TEST_HEX * chosen}\n" for chosen in is_test)
    limit = [] if device == "gpu" else ["--memory", "2M"]
    result = cn("--device", device, "--hex", *limit, stdin=lines)
    assert result.stdout.split() == [TEST if chosen else EMPTY for chosen in is_test]


def test_ctrl_c_stops_the_bar_and_leaves_whole_lines(cn, device, tmp_path):
    (tmp_path / "list").write_text("\n" * 1_000_000)
    screen, terminal = pty.openpty()
    command = [cn.path, "--device", device, "--threads", "1", "--hex", tmp_path / "list"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, bufsize=0) as process:
        first = process.stdout.readline()
        shown = b""
        while b"hashes/s" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        lines = (first + process.stdout.read()).decode().splitlines(keepends=True)
        assert process.wait(timeout=60) == 128 + signal.SIGINT
    assert set(lines) == {f"{EMPTY}\n"}
    assert len(lines) < 1_000_000
    os.close(screen)
    os.close(terminal)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--memory", "1M"], "below the 2 MiB that one hash needs"),
        (["--memory", "lots"], "--memory: "),
        (["--bench", "--hex"], "--hex cannot be used with --bench"),
        (["--bench", "a"], "FILE cannot be used with --bench"),
        (["--light"], "--light"),
        (["--device", "gpu"], "no usable GPU"),
    ],
)
def test_a_bad_request_is_named(cn, no_gpu, arguments, message):
    result = cn(*arguments)
    assert (result.returncode, result.stdout) == (1, "")
    assert message in errors(result)[0]


def test_the_benchmark_reports_rates_and_a_cards_bound(cn, device):
    (report,) = cn.json("--bench", "--lite", "--device", device, "--threads", 1, "--memory", "4G")
    assert report["function"] == "cryptonight-lite"
    assert min(report["rates"]["aes_round"], report["rates"]["hash"]) > 0
    if device == "cpu":
        assert (report["device"], report["ceiling"]) == ("cpu", None)
    else:
        assert min(report["ceiling"], report["rates"]["aes_round_compact"]) > 0
        assert report["batch"] <= 4096


@pytest.mark.parametrize("function", ["cryptonight", "cryptonight-lite"])
def test_outside_vectors_hold(cn, device, function):
    path = os.environ.get("LIMBSMITH_HASH_VECTORS") or pytest.skip("needs LIMBSMITH_HASH_VECTORS")
    rows = map(json.loads, Path(path).read_text().splitlines())
    rows = [row for row in rows if row["function"] == function]
    lite = ["--lite"] * function.endswith("lite")
    lines = "".join(f"{row['input_hex']}\n" for row in rows)
    assert rows
    assert cn("--device", device, "--hex", *lite, stdin=lines).stdout.split() == [
        row["digest_hex"] for row in rows
    ]
