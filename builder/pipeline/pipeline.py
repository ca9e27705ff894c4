"""A project's engine and linter, kept warm. This is the one place that knows which engine a project has."""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from queue import SimpleQueue
from typing import Self, TypeVar

from builder import lint
from builder.core.limits import Limits
from builder.engines.builtin.renderer import Renderer
from builder.engines.cache import Store
from builder.engines.seam import Engine
from builder.pipeline.checking import Checker
from builder.profiles import Profile
from builder.site.site import Site

Item = TypeVar("Item")
Result = TypeVar("Result")


def linting_renderer(profile: Profile, limits: Limits | None = None, store: Store | None = None) -> Renderer:
    """The built-in engine's processes, with the linter loaded into them."""
    return Renderer(profile, limits, store, "builder.pipeline.linting_parent", lint.QUESTIONS)


class Pipeline:
    """Safe to share between threads. With no `engine`, the built-in one renders."""

    def __init__(
        self,
        profile: Profile,
        limits: Limits | None = None,
        store: Store | None = None,
        engine: Engine | None = None,
    ) -> None:
        self._renderer = linting_renderer(profile, limits, store)
        self._engine = engine
        # It gives each page a child process of its own. For more than a few, a batch is twice as fast.
        self.checker = Checker(self._renderer, engine)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def start(self, spares: int = 0) -> None:
        """Warm up now and not on the first page. `spares` is how many children to keep waiting."""
        self._renderer.start(spares)

    def start_soon(self, delay: float = 0) -> None:
        """Like `start`, without waiting."""
        self._renderer.parent.start_soon(delay)

    def expect_pages(self) -> None:
        """Make up the spares now, while git has the other core."""
        self._renderer.expect_pages()

    def keep_spares(self, spares: int) -> None:
        """Like `start`, from the first page on."""
        self._renderer.keep_spares(spares)

    def close(self) -> None:
        """An engine that was handed in is its owner's to close."""
        self._renderer.close()

    def version(self, site: Site) -> str:
        """Changes with anything but the site's files that can change a page or a finding."""
        return self._renderer.version + (f" {self.checker.warm(site).version}" if self._engine else "")

    @contextmanager
    def batch(self, owner: str, before_page: Callable[[], None] = lambda: None) -> Iterator[Checker]:
        """For many pages of one owner, such as one pull request, from one thread.

        `before_page` may raise to stop long work, such as the search for affected pages.
        """
        with self._renderer.batch(owner, before_page) as batch:
            yield Checker(batch, self._engine)

    @contextmanager
    def trusted(self) -> Iterator[Checker]:
        """For text that the operator chose, such as a release's docstrings: one child serves it all."""
        with self._renderer.trusted() as runner:
            yield Checker(runner, self._engine)

    def map(
        self, owner: str, work: Callable[[Checker, Item], Result], items: Iterable[Item], threads: int
    ) -> Generator[Result, None, None]:
        """`work` on each item, in order, with a batch for each thread. Closing it drops those not begun."""
        with ExitStack() as batches:
            idle: SimpleQueue[Checker] = SimpleQueue()
            for _ in range(threads):
                idle.put(batches.enter_context(self.batch(owner)))

            def work_on(item: Item) -> Result:
                checker = idle.get()
                try:
                    return work(checker, item)
                finally:
                    idle.put(checker)

            pool = ThreadPoolExecutor(threads)
            batches.callback(pool.shutdown, cancel_futures=True)
            yield from pool.map(work_on, items)
