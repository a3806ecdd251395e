"""Work on blocks of rows side by side, in threads, since numpy lets go of Python's lock.

The blocks do not depend on the number of threads, so neither do the results.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from circakit.progress import progress_bar

Block = TypeVar("Block")
Outcome = TypeVar("Outcome")

# Each thread holds a block's work in memory, and more would mostly wait for Python's lock.
MOST_THREADS = 8

# A pool's own threads do not see this, so what they call runs in turn.
_pool: ContextVar[ThreadPoolExecutor | None] = ContextVar("pool", default=None)


@contextmanager
def share_cores() -> Iterator[None]:
    """Give `map_blocks` the threads that linear algebra would have had, and leave that with one.

    BLAS gains nothing from threads on such small matrices. Its count already follows the cores
    that the process may use, and OMP_NUM_THREADS, which Snakemake sets for each job.
    """
    blas = ThreadpoolController().select(user_api="blas")
    threads = min((library["num_threads"] for library in blas.info()), default=1)
    if threads == 1:
        yield
        return
    with blas.limit(limits=1), ThreadPoolExecutor(min(threads, MOST_THREADS)) as pool:
        token = _pool.set(pool)
        try:
            yield
        finally:
            _pool.reset(token)
            pool.shutdown(cancel_futures=True)  # After an interrupt, start no further block.


def map_blocks(
    work: Callable[[Block], Outcome], blocks: Iterable[Block], description: str | None = None
) -> list[Outcome]:
    """Apply `work` to each block: side by side inside `share_cores`, and else in turn.

    With a `description`, a progress bar counts the blocks.
    """
    listed, pool = list(blocks), _pool.get()
    pending = pool.map(work, listed) if pool and len(listed) > 1 else map(work, listed)
    if description is None:
        return list(pending)
    outcomes = []
    with progress_bar(description, len(listed)) as advance:
        for outcome in pending:
            outcomes.append(outcome)
            advance(1)
    return outcomes
