"""The kinds of work, their lanes, and the queues of the workers that do them."""

from enum import StrEnum


class Pool(StrEnum):
    """What a piece of work needs."""

    INFERENCE = "inference"
    PROVIDERS = "providers"
    DELIVERY = "delivery"


class Priority(StrEnum):
    """A line of a pool's work, with threads of its own in each worker. Inference gives way to the lanes before it."""

    LIVE = "live"
    LONG = "long"
    """Live inference that runs alone, since it may take long."""
    BULK = "bulk"

    @classmethod
    def of(cls, pool: str, *, bulk: bool, batched: bool) -> "Priority":
        if bulk:
            return cls.BULK
        return cls.LONG if pool == Pool.INFERENCE and not batched else cls.LIVE


class Queue(StrEnum):
    """A Celery queue, and the name that `upheld worker --pool` takes."""

    CPU = "cpu"
    GPU = "gpu"
    PROVIDERS = "providers"
    DELIVERY = "delivery"

    @property
    def pool(self) -> Pool:
        return Pool.INFERENCE if self in (Queue.CPU, Queue.GPU) else Pool(self.value)
