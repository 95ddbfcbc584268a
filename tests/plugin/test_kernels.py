import subprocess
import sys

import pytest

KERNEL = """
from mvtui.plugin import jit
{}

@jit
def compute():
    return {}
"""


@pytest.mark.parametrize("callee", ["own_kernels.callee", "shared_kernels.callee"])
def test_cache_is_invalidated_by_change_to_callee(tmp_path, callee):
    def run_kernel():
        script = "from own_kernels.caller import compute; print(compute(), len(compute.stats.cache_hits))"
        return subprocess.check_output([sys.executable, "-B", "-c", script], cwd=tmp_path, text=True).split()

    for name in ("own_kernels", "shared_kernels"):
        (tmp_path / name).mkdir()
    caller_source = KERNEL.format(f"from {callee} import compute as compute_inner", "compute_inner()")
    (tmp_path / "own_kernels" / "caller.py").write_text(caller_source)
    (callee_path := tmp_path / f"{callee.replace('.', '/')}.py").write_text(KERNEL.format("", 1))
    assert run_kernel() == ["1", "0"]
    assert run_kernel() == ["1", "1"]
    callee_path.write_text(KERNEL.format("", 2))
    assert run_kernel() == ["2", "0"]
