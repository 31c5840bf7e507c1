"""Keep freed memory for the next tensor. glibc hands it back to the system, which must then zero it again."""

import numpy as np

# mallopt(3): freeing a block of under 32 MiB raises both thresholds, unless the user has set them.
_BLOCK_BYTES = 31 << 20


def keep_freed_memory() -> None:
    """Up to 62 MiB, for the whole process. The block is never touched, so elsewhere this costs nothing."""
    np.empty(_BLOCK_BYTES, dtype=np.uint8)
