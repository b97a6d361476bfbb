"""Run conversions: from the cache if it has them, else on as many cores as are worth starting."""

import os
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate, chain
from typing import TypeVar

import msgspec
from msgspec import Struct

from wadpipe.convert.importers import IMPORTERS, convert_all
from wadpipe.engine.limits import MAX_MEDIA_BYTES
from wadpipe.formats.wad import Lump
from wadpipe.model.diagnostic import WadpipeError
from wadpipe.model.grouping import grouped
from wadpipe.model.options import Product, Spec
from wadpipe.model.sheet import Cell, Cut
from wadpipe.pipeline.build.cache import Cache
from wadpipe.pipeline.build.standby import Standby, import_converters
from wadpipe.pipeline.build.workers import Progress, run_batches
from wadpipe.sources.inputs import Inputs, Seen

K = TypeVar("K")
Done = tuple[Product, Seen | None]  # with the file as it was read

# Work is estimated in bytes of PNG, which take about 15 ns each.
_COST_OF_A_FILE = 4000
_BATCH = 500_000
_WORTH_WORKERS = 4_000_000


class Job(Struct, frozen=True, array_like=True, gc=False):
    spec: Spec
    path: str = ""  # read by whoever converts it, unless there are `lumps`
    lumps: tuple[Lump, ...] = ()
    program: str = ""  # which outside program it runs, and which version
    cell: Cell | None = None

    @property
    def sheet(self) -> Hashable:
        """What the jobs share that are cut from one decoding of a file."""
        assert self.cell
        return self.path, self.lumps, self.cell.cut, self.spec.task, self.spec.options.transparent

    @property
    def is_image(self) -> bool:
        return IMPORTERS[self.spec.task].takes == "images"


def program_version(name: str) -> str:
    """What tells one installation of an outside program from another."""
    from wadpipe.maps.programs import find_program

    program = find_program(name)
    status = os.stat(program) if program else None
    return ascii((program, status and (status.st_size, status.st_mtime_ns)))


class Converter(Struct):
    """Runs the conversions of one build."""

    inputs: Inputs
    cache: Cache
    processes: int | None
    progress: Progress | None = None
    standby: Standby | None = None
    ran_a_program: bool = False  # which the record of inputs does not cover

    def run(self, jobs: Mapping[K, Job], palette: bytes = b"") -> dict[K, Product]:
        """Each job's product, under its key and in its order."""
        cache, encode = self.cache, msgspec.msgpack.Encoder(enc_hook=str).encode
        colours = cache.key_of([palette])[:16]

        def cache_key(job: Job, digest: bytes | None) -> bytes:
            if job.lumps:
                digest = cache.key_of(part for x in job.lumps for part in (x.name.encode(), x.data))
            return encode((digest, job.spec, job.program, job.cell, job.is_image and colours))

        self.ran_a_program |= any(job.program for job in jobs.values())
        products: dict[K, Product] = {}
        for key, job in jobs.items() if jobs and not cache.is_empty else ():
            digest = None if job.lumps else self.inputs.digest(job.path)
            if found := cache.get(cache_key(job, digest)):
                products[key] = found
        todo = {key: job for key, job in jobs.items() if key not in products}
        for key, (product, seen) in self._convert(todo, palette):
            job, products[key] = jobs[key], product
            if seen:
                self.inputs.saw(job.path, seen)
            # No failure is kept: a program or a decoder that ran out of disk or memory, or was
            # killed, cannot be told from one that was given bad input. The rest is kept by what
            # the worker really read, as the file may have been saved again since.
            if cache.is_on and product.lumps and (job.lumps or (seen and seen.is_hash)):
                cache.put(cache_key(job, seen.digest if seen else None), product)
        return {key: products[key] for key in jobs}

    def _convert(self, jobs: Mapping[K, Job], palette: bytes) -> Iterator[tuple[K, Done]]:
        batches, costs = _batches(jobs)
        work = [[jobs[key] for key in batch] for batch in batches]
        convert = partial(_work, palette)
        # The standby takes the cheapest batches: as many as it can do before workers would be up.
        count = sum(x <= _WORTH_WORKERS for x in accumulate(costs[::-1])) if self.standby else 0
        work, share = work[: len(work) - count], work[len(work) - count :]
        rest: Callable[[], list[list[Done]]] = partial(run_batches, convert, share, 1)
        if self.standby and share:
            rest, self.standby = self.standby.submit(rest), None
        processes = self.processes if sum(costs[: len(work)]) >= _WORTH_WORKERS else 1
        if processes != 1 and any(batch[0].is_image for batch in work):
            import_converters()  # once here, not in every forked worker
        results = run_batches(convert, work, processes, self.progress)
        return zip(chain(*batches), chain(*results, *rest()), strict=True)


def _batches(jobs: Mapping[K, Job]) -> tuple[list[list[K]], list[int]]:
    """The keys in batches of about equal cost, the costliest first, and the cost of each."""
    filling: dict[bool, list[K]] = {True: [], False: []}
    costs = {True: 0, False: 0}
    batches: list[tuple[int, list[K]]] = []
    for keys in grouped((job.sheet, key) for key, job in jobs.items() if job.cell).values():
        batches.append((_cost(jobs[keys[0]]) + _COST_OF_A_FILE * len(keys), keys))
    for key, job in jobs.items():
        if job.cell:
            continue
        is_image = job.is_image
        filling[is_image].append(key)
        # Among very many images, sizes average out, and are not worth asking the disk for.
        costs[is_image] += 2 * _COST_OF_A_FILE if is_image and len(jobs) > 1000 else _cost(job)
        if costs[is_image] >= _BATCH:
            batches.append((costs[is_image], filling[is_image]))
            filling[is_image], costs[is_image] = [], 0
    batches += [(costs[kind], batch) for kind, batch in filling.items() if batch]
    batches.sort(key=lambda each: -each[0])
    return [batch for _, batch in batches], [cost for cost, _ in batches]


def _cost(job: Job) -> int:
    size = sum(len(lump.data) for lump in job.lumps)
    with suppress(OSError):
        size = size if job.lumps else os.stat(job.path).st_size
    return _COST_OF_A_FILE + size * (1 if job.spec.deutex else IMPORTERS[job.spec.task].cost)


def _work(palette: bytes, batch: Sequence[Job]) -> list[Done]:
    if batch[0].cell:
        return _work_on_sheet(palette, batch, batch[0].cell.cut)
    inputs = Inputs()
    products: dict[int, Product] = {}
    ready: dict[int, tuple[Sequence[Lump], Spec]] = {}
    for at, job in enumerate(batch):
        try:
            ready[at] = job.lumps or [Lump("", inputs.read(job.path, MAX_MEDIA_BYTES))], job.spec
        except WadpipeError as failure:
            products[at] = Product(notes=failure.diagnostics)
    products |= zip(ready, convert_all(list(ready.values()), palette), strict=True)
    return [(products[at], inputs.record.files.get(job.path)) for at, job in enumerate(batch)]


def _work_on_sheet(palette: bytes, batch: Sequence[Job], cut: Cut) -> list[Done]:
    from wadpipe.convert.image.sheets import convert_cells

    inputs, first = Inputs(), batch[0]
    try:
        data = first.lumps[0].data if first.lumps else inputs.read(first.path, MAX_MEDIA_BYTES)
    except WadpipeError as failure:
        products = [Product(notes=failure.diagnostics)] + [Product()] * (len(batch) - 1)
    else:
        cells = [(job.cell.number, job.spec) for job in batch if job.cell]
        products = convert_cells(data, cut, cells, palette)
    return [(product, inputs.record.files.get(first.path)) for product in products]
