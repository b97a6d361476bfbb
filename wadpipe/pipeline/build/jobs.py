"""Run conversions: from the cache if it has them, else on as many cores as are worth starting."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import msgspec
from msgspec import Struct

from wadpipe.convert.importers import IMPORTERS, convert_all, resolve
from wadpipe.engine.limits import MAX_MEDIA_BYTES
from wadpipe.formats.wad import Lump
from wadpipe.model.diagnostic import WadpipeError
from wadpipe.model.options import Product, Spec
from wadpipe.pipeline.build.cache import Cache
from wadpipe.pipeline.build.workers import Progress, run_batches
from wadpipe.sources.inputs import Inputs, Seen

# Work is estimated in bytes of PNG, which take about 15 ns each.
_COST_OF_A_FILE = 4000
_BATCH = 500_000
_WORTH_WORKERS = 4_000_000


class Job(Struct, frozen=True, array_like=True, gc=False):
    spec: Spec
    path: str = ""  # read by whoever converts it, unless there are `lumps`
    lumps: tuple[Lump, ...] = ()
    salt: str = ""  # whatever else the result depends on

    @property
    def is_image(self) -> bool:
        return IMPORTERS[self.spec.task].takes == "images"


class Done(Struct, frozen=True, array_like=True, gc=False):
    product: Product
    seen: Seen | None = None


class Workshop(Struct, frozen=True):
    """What one build works with."""

    inputs: Inputs
    cache: Cache
    jobs: int | None = None
    progress: Progress | None = None


def run_jobs(jobs: Sequence[Job], palette: bytes, shop: Workshop) -> list[Product]:
    cache, encode = shop.cache, msgspec.msgpack.Encoder(enc_hook=str).encode
    colours = cache.key_of([palette])[:16]

    def key(job: Job, digest: bytes | None) -> bytes:
        if job.lumps:
            digest = cache.key_of(part for x in job.lumps for part in (x.name.encode(), x.data))
        return encode((digest, job.spec, job.salt, colours if job.is_image else b""))

    products: dict[int, Product] = {}
    for at, job in enumerate(jobs if not cache.is_empty else ()):
        if found := cache.get(key(job, None if job.lumps else shop.inputs.digest(job.path))):
            products[at] = found
    batches, cost = _batches(jobs, [at for at in range(len(jobs)) if at not in products])
    for first in (jobs[batch[0]] for batch in batches if jobs[batch[0]].is_image):
        resolve(IMPORTERS[first.spec.task].function)  # once here, not in every forked worker
    processes = shop.jobs if cost >= _WORTH_WORKERS else 1
    work = [[jobs[at] for at in batch] for batch in batches]
    results = run_batches(partial(_work, palette), work, processes, shop.progress)
    for batch, encoded in zip(batches, results, strict=True):
        for at, done in zip(batch, encoded, strict=True):
            job, products[at] = jobs[at], done.product
            if done.seen:
                shop.inputs.saw(job.path, done.seen)
            # No failure is kept: a program or a decoder that ran out of disk or memory, or was
            # killed, cannot be told from one that was given bad input.
            if not (cache.is_on and done.product.lumps):
                continue
            # By what the worker really read, as the file may have been saved again since.
            if job.lumps or (done.seen and done.seen.is_hash):
                cache.put(key(job, done.seen.digest if done.seen else None), done.product)
    return [products[at] for at in range(len(jobs))]


def _batches(jobs: Sequence[Job], todo: Sequence[int]) -> tuple[list[list[int]], int]:
    """Indices in batches of about equal cost, the costliest first, and the cost of all."""
    filling: dict[bool, list[int]] = {True: [], False: []}
    costs = {True: 0, False: 0}
    batches: list[tuple[int, list[int]]] = []
    for at in todo:
        is_image = jobs[at].is_image
        filling[is_image].append(at)
        # Among very many images, sizes average out, and are not worth asking the disk for.
        is_typical = is_image and len(todo) > 1000
        costs[is_image] += 2 * _COST_OF_A_FILE if is_typical else _cost(jobs[at])
        if costs[is_image] >= _BATCH:
            batches.append((costs[is_image], filling[is_image]))
            filling[is_image], costs[is_image] = [], 0
    batches += [(costs[kind], batch) for kind, batch in filling.items() if batch]
    batches.sort(key=lambda each: -each[0])
    return [batch for _, batch in batches], sum(cost for cost, _ in batches)


def _cost(job: Job) -> int:
    size = sum(len(lump.data) for lump in job.lumps)
    with suppress(OSError):
        size = size if job.lumps else os.stat(job.path).st_size
    return _COST_OF_A_FILE + size * (1 if job.spec.deutex else IMPORTERS[job.spec.task].cost)


def _work(palette: bytes, batch: Sequence[Job]) -> list[Done]:
    inputs = Inputs()
    products: dict[int, Product] = {}
    ready: dict[int, tuple[Sequence[Lump], Spec]] = {}
    for at, job in enumerate(batch):
        try:
            ready[at] = job.lumps or [Lump("", inputs.read(job.path, MAX_MEDIA_BYTES))], job.spec
        except WadpipeError as failure:
            products[at] = Product(notes=failure.diagnostics)
    products |= zip(ready, convert_all(list(ready.values()), palette), strict=True)
    return [Done(products[at], inputs.record.files.get(job.path)) for at, job in enumerate(batch)]
