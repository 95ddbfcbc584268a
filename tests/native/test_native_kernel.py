"""The cache of machine code for the kernels."""

import subprocess
import sys

import numpy as np
import pytest

from mvtui_mvrnn.kernels import compiled

SCRIPT = """
import sys, numpy
from kernel import fill
from mvtui.plugin import NativeKernel
values = numpy.zeros(3)
NativeKernel(fill)(values, 2)
print(values.sum(), "numba" in sys.modules)
"""
KERNEL = """
from callee import scale

def fill(values, number):
    for index in range(len(values)):
        values[index] = scale(number)
"""


def test_cached_code_needs_no_numba_and_is_replaced_when_stale_or_damaged(tmp_path, monkeypatch):
    def run_script():
        command = [sys.executable, "-B", tmp_path / "script.py"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "script.py").write_text(SCRIPT)
    (tmp_path / "kernel.py").write_text(KERNEL)
    (tmp_path / "callee.py").write_text("def scale(number): return 2 * number")
    assert run_script() == ["12.0", "True"]
    assert run_script() == ["12.0", "False"]
    (tmp_path / "callee.py").write_text("def scale(number): return 3 * number")
    assert run_script() == ["18.0", "True"]
    [cache_path] = (tmp_path / "cache").rglob("*.npz")
    cache_path.write_bytes(cache_path.read_bytes()[:100])
    assert run_script() == ["18.0", "True"]


def test_a_strided_array_is_refused():
    values = np.zeros(8, np.float32)
    with pytest.raises(ValueError, match="C-contiguous"):
        compiled.update_average(values[::2], values[:4], 0.5)
