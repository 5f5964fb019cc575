"""Teams, their collective calls, and queues."""

import numpy as np
import osc_rma as osc
from numpy.testing import assert_array_equal
from support import Case, after, me, ranks, world


class Collectives(Case):
    def test_broadcast_and_allgather(self) -> None:
        word = bytearray(b"hello" if me == ranks - 1 else 5)
        world.broadcast(word, root=ranks - 1)
        self.assertEqual(word, b"hello")
        column = np.full((2, 2), me)[:, 0]
        assert_array_equal(world.allgather(column), [[rank, rank] for rank in range(ranks)])

    def test_allreduce(self) -> None:
        self.assertEqual(world.allreduce(me + 0.5, osc.MAX), ranks - 0.5)
        self.assertIs(world.allreduce(me == 0, osc.LOR), True)
        values = np.arange(3)
        world.allreduce(values, out=values)
        assert_array_equal(values, np.arange(3) * ranks)
        pair = np.array((-me, me), np.dtype([("value", "f8"), ("index", "i4")], align=True))
        self.assertEqual(world.allreduce(pair, osc.MINLOC), (1 - ranks, ranks - 1))

    def test_teams_split(self) -> None:
        rest = world.split(None if me == 0 else 1, key=-me)
        self.assertEqual(rest and rest.rank, None if me == 0 else ranks - 1 - me)
        with world.create([me]) as alone, world.split_host() as host:
            self.assertEqual((alone.size, host.allreduce(1)), (1, host.size))
        self.assertRaises(ValueError, alone.barrier)

    def test_reduce_and_scans(self) -> None:
        self.assertEqual(world.reduce(1, root=ranks - 1), ranks if me == ranks - 1 else None)
        self.assertEqual((world.scan(2, osc.PROD), world.exscan(1)), (2 ** (me + 1), me))

    def test_exchanges(self) -> None:
        assert_array_equal(world.alltoall(np.arange(ranks) + 10 * me), range(me, 10 * ranks, 10))
        gathered = world.allgatherv(np.full(me, me))
        self.assertEqual([list(part) for part in gathered], [[r] * r for r in range(ranks)])
        blocks = world.alltoallv([np.full(me + rank, me) for rank in range(ranks)])
        self.assertEqual([list(part) for part in blocks], [[r] * (r + me) for r in range(ranks)])

    def test_requests_keep_their_arrays(self) -> None:
        total = np.zeros(50_000)
        requests = [world.iallreduce(np.ones(50_000), total), world.ibarrier()]
        np.full(50_000, 7.0)
        for request in requests:
            request.wait()
        assert_array_equal(total, ranks)


class Queues(Case):
    def test_handlers_send_on(self) -> None:
        seen = []

        def handle(source: int, data: bytes) -> None:
            seen.append(data)
            if data:
                queue.send(after, data[1:])

        with world.queue(handle) as queue:
            queue.send(after, b"abc")
        self.assertEqual(seen, [b"abc", b"bc", b"c", b""])

    def test_a_handlers_exception_loses_no_message(self) -> None:
        seen = []

        def handle(source: int, data: bytes) -> None:
            seen.append(data[0])
            if data[0] == 1:
                queue.free()

        queue, raised = world.queue(handle), []
        for number in 0, 1, 2, None:
            try:
                queue.quiesce() if number is None else queue.send(after, bytes([number]))
            except RuntimeError as error:
                raised.append(str(error))
        queue.free()
        self.assertEqual((seen, raised), ([0, 1, 2], ["another call on this Queue is under way"]))
