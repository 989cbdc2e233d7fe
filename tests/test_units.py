"""Runs each cmocka program of tests/unit."""

import pytest
from harness import BUILD, ROOT, run


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("tests/unit/*.c")))
def test_unit(name, tmp_path):
    assert "PASSED" in run(BUILD / "tests/unit" / name, cwd=tmp_path).stderr
