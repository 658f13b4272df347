import subprocess
import sys

USER = """
from voxfold_limits import LIMIT
from voxfold_phonation.arrays import kernel

@kernel
def limit():
    return LIMIT

print(limit())
"""


def test_a_cached_kernel_is_compiled_again_when_a_module_that_it_imports_changes(tmp_path):
    (tmp_path / "user.py").write_text(USER)
    answers = []
    for limit in (1, 22):
        (tmp_path / "voxfold_limits.py").write_text(f"LIMIT = {limit}\n")
        answers.append(int(subprocess.check_output([sys.executable, "-c", "import user"], cwd=tmp_path)))
    assert answers == [1, 22]
