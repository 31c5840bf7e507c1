import os
import platform
import subprocess
import sys

import pytest

COUNT_FAULTS = """
import resource
from graybox.llm._heap import keep_freed_memory

def faults():
    for _ in range(3):
        before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
        blocks = [b"x" * (1 << 20) for _ in range(20)]
        del blocks
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before

print(faults(), keep_freed_memory() or faults())
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc's allocator adapts in this way")
def test_freed_memory_is_reused_without_page_faults():
    plain = {name: value for name, value in os.environ.items() if not name.startswith(("MALLOC", "GLIBC"))}
    before, after = map(int, subprocess.check_output([sys.executable, "-c", COUNT_FAULTS], env=plain).split())
    assert after < before / 10
