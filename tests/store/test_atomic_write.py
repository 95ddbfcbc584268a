import pytest

from mvtui.atomic_write import write_atomically


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o444])
@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_replaced_output_keeps_its_mode(cli, reviews_path, tmp_path, mode, suffix):
    (path := tmp_path / f"scored{suffix}").touch()
    path.chmod(mode)
    cli("predict", "--file", reviews_path, "--out", path, "--force")
    assert path.stat().st_size
    assert path.stat().st_mode & 0o777 == mode


def test_temporary_file_is_as_private_as_its_target(tmp_path):
    (path := tmp_path / "private.csv").touch(mode=0o600)
    with write_atomically(path) as temporary_path:
        assert not temporary_path.stat().st_mode & 0o077


def test_failure_keeps_target_and_removes_temporary_file(tmp_path):
    (path := tmp_path / "result.txt").write_text("old")
    with pytest.raises(ZeroDivisionError), write_atomically(path) as temporary_path:
        temporary_path.write_text("new")
        raise ZeroDivisionError
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"
