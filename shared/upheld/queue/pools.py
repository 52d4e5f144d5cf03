"""The kinds of work, their priorities, and the Celery queues that they wait in."""

from enum import StrEnum

PERIODIC_QUEUE = "periodic"


class Priority(StrEnum):
    """Each has its own queue, and its own threads in a worker. Inference pauses for the priorities before its own."""

    LIVE = "live"
    LONG = "long"
    """Live inference that runs alone, since it may take long."""
    BULK = "bulk"

    @classmethod
    def of(cls, pool: str, *, bulk: bool, batched: bool) -> "Priority":
        if bulk:
            return cls.BULK
        return cls.LONG if pool == Pool.INFERENCE and not batched else cls.LIVE


class Pool(StrEnum):
    """What a piece of work needs."""

    INFERENCE = "inference"
    PROVIDERS = "providers"
    DELIVERY = "delivery"
    """Also for steps that need no model of either kind, since every deployment has such a worker."""

    @property
    def priorities(self) -> list[Priority]:
        """Most urgent first."""
        return list(Priority) if self is Pool.INFERENCE else [Priority.LIVE, Priority.BULK]


class Queue(StrEnum):
    """A Celery queue, and the name that `upheld worker --pool` takes."""

    CPU = "cpu"
    GPU = "gpu"
    PROVIDERS = "providers"
    DELIVERY = "delivery"

    @property
    def pool(self) -> Pool:
        return Pool.INFERENCE if self in (Queue.CPU, Queue.GPU) else Pool(self.value)

    def at(self, priority: Priority) -> str:
        """Its name in Redis and in Flower, such as `cpu.live`."""
        return f"{self}.{priority}"


QUEUE_NAMES = [*(queue.at(priority) for queue in Queue for priority in queue.pool.priorities), PERIODIC_QUEUE]
