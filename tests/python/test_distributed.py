"""Matrices on all ranks."""

import gc

import numpy as np
import pytest
import scipy.linalg as scipy
from mpi4py import MPI
from samples import assert_close, assert_same, definite, dominant, hermitian, random

import tessera
from tessera import Matrix

WORLD = MPI.COMM_WORLD
N = 29


@pytest.mark.parametrize("cuts", ["even", "nearly even", "first has none", "last has none"])
def test_rows(context, dtype, cuts):
    a = random(8 * WORLD.size + (cuts != "even"), 11, dtype=dtype)
    ends = {
        "first has none": range(WORLD.size - 1),
        "last has none": range(len(a) - WORLD.size + 2, len(a) + 1),
    }
    own = np.array_split(a, ends.get(cuts, WORLD.size))[WORLD.rank]
    matrix = Matrix.from_rows(own, context=context)
    assert_same(matrix, a)
    assert_same(matrix.to_rows(len(own)), own)
    assert_same(matrix.to_rows(), np.array_split(a, WORLD.size)[WORLD.rank])


def test_block_cyclic_pieces(context):
    a, rank = random(N, 13), WORLD.rank
    layout = tessera.BlockCyclic((5, 3), (1, WORLD.size), source=(0, WORLD.size - 1))
    piece = a[:, (np.arange(13) // 3 - 1) % WORLD.size == rank]
    assert_same(a[np.ix_(*layout.indices(a.shape, rank))], piece)
    matrix = Matrix.from_block_cyclic(piece, a.shape, layout, context=context)
    assert_same(matrix, a)
    assert_same(matrix.to_block_cyclic(layout), piece)


def test_a_function_is_asked_for_each_entry_once(context):
    asked = []

    def entries(i, j):
        asked.append(i.size * j.size)
        return 1 / (1 + i + j)

    assert_same(Matrix.from_function(entries, (N, N), context=context), scipy.hilbert(N))
    assert WORLD.allreduce(sum(asked)) == N * N
    assert min(WORLD.allgather(len(asked))) > 0


@pytest.mark.parametrize("name", ["a.npy", "a.mtx"])
def test_files(context, tmp_path, dtype, name):
    path, a = WORLD.bcast(tmp_path) / name, random(N, 9, dtype=dtype)
    Matrix.from_array(a, context=context).save(path)
    assert_same(Matrix.load(path, dtype, context=context), a)
    if name == "a.npy":
        assert_same(np.load(path), a)
    with pytest.raises(ValueError, match="missing.npy"):
        Matrix.load(path.parent / "missing.npy", context=context)
    with pytest.raises(OSError, match="cannot write"):
        Matrix((2, 2), context=context).save(path.parent / "missing" / name)


def test_arithmetic(context, dtype):
    a, b = random(N, 13, dtype=dtype), random(N, 13, dtype=dtype, seed=1)
    x, y = Matrix.from_array(a, context=context), Matrix.from_array(b, context=context)
    assert_same((x.H @ y, x.T @ b[:, 0], -x + 2 * y - b), (a.conj().T @ b, a.T @ b[:, 0], b - a))
    assert_same((x.vdot(y), x.trace(), x[3:-2, 5:]), (np.vdot(a, b), np.trace(a), a[3:-2, 5:]))
    assert_same((b[:, 0] @ x, b.T @ x, a + (b - x / 2)), (b[:, 0] @ a, b.T @ a, b + a / 2))
    assert x.norm(np.inf) == pytest.approx(np.linalg.norm(a, np.inf), 1e-5)
    x.add_to_diagonal(2)
    x[20:] = y[:9]
    assert_close(x, np.vstack([(a + 2 * np.eye(N, 13))[:20], b[:9]]))


def test_functions_keep_their_results_distributed(context):
    def spread(a):
        return Matrix.from_array(a, context=context)

    a, b, tall = dominant(N), random(N, 2), random(N, 9)
    for name, arrays in {
        "solve": (a, b),
        "inv": (a,),
        "cholesky": (definite(N),),
        "lu": (a,),
        "lu_factor": (a,),
        "lstsq": (tall, b),
        "polar": (tall,),
    }.items():
        got = getattr(tessera, name)(*map(spread, arrays))
        assert isinstance(got[0] if isinstance(got, tuple) else got, Matrix)
        assert_same(got, getattr(scipy, name)(*arrays))
    assert_same(tessera.slogdet(spread(a)), tuple(np.linalg.slogdet(a)))
    assert_same(tessera.solve(spread(a), b[:, 0]), np.linalg.solve(a, b[:, 0]))
    x, residues, *_ = scipy.lstsq(tall, b @ [1, 1j])
    assert_same(tessera.lstsq(spread(tall), b @ [1, 1j])[:2], (x, residues.real))
    w, v = tessera.eigh(spread(hermitian(N)), definite(N), subset_by_index=(0, 3))
    assert_close(spread(hermitian(N)) @ v, definite(N) @ v.to_array() * w)
    u, s, vh = tessera.svd(spread(tall), full_matrices=False)
    assert_close(u @ np.diag(s) @ vh.to_array(), tall)
    assert_close(Matrix.__matmul__(*tessera.qr(spread(tall))), tall)
    for lower in False, True:
        lu, d, _ = tessera.ldl(spread(hermitian(N)), lower)
        assert_close(lu @ d @ lu.H, hermitian(N))
    assert (context.statistics()["bytes_sent"] > 0) == (WORLD.size > 1)


def test_plain_arrays_stay_on_their_rank():
    for _ in range(WORLD.rank + 1):
        assert tessera.det([[WORLD.rank + 1]]) == pytest.approx(WORLD.rank + 1)


def test_groups_work_apart():
    half = WORLD.Split(WORLD.rank % 2)
    with tessera.Context(half, tile=4) as context:
        assert (context.rank, context.size) == (half.rank, half.size)
        half.Free()
        a = dominant(N + WORLD.rank % 2)
        assert_same(tessera.inv(Matrix.from_array(a, context=context)), np.linalg.inv(a))


def test_one_rank_collects_its_garbage_while_the_others_wait_for_it():
    context = tessera.Context(WORLD, tile=8)
    a = Matrix.from_array(definite(N), context=context)
    kept = [context, a, tessera.Cholesky(a), tessera.Toeplitz([2, 1], context=context).factorize()]
    kept.append(kept)
    del context, a
    if WORLD.rank == 0:
        del kept
        assert gc.collect() > 0
    WORLD.Barrier()


def test_garbage_in_a_callback(context):
    garbage = [Matrix.from_array(definite(N), context=context)]
    ones = Matrix.from_function(lambda i, j: garbage.clear() or 1, (N, N), context=context)
    assert ones.norm(1) == N


def test_a_mistake_on_one_rank_raises_on_all(context):
    is_last = WORLD.rank == WORLD.size - 1
    with pytest.raises(ValueError, match="2 dimensions, not 1"):
        Matrix.from_rows(np.ones(3 if is_last else (1, 3)), context=context)
    with pytest.raises(ZeroDivisionError if is_last else ValueError, match="by zero"):
        Matrix.from_function(lambda i, j: 1 // (not is_last), (N, N), context=context)
    a = Matrix.from_array(definite(N), context=context)
    with pytest.raises(ValueError, match="broadcast"):
        a.add_to_diagonal(np.ones(N + is_last))
    with pytest.raises(ValueError, match="inhomogeneous"):
        tessera.Cholesky(a).update([[1], [1, 2]] if is_last else np.ones(N))
    with pytest.raises(ValueError, match="the layout gives it"):
        layout = tessera.BlockCyclic((1, 1), (WORLD.size, 1))
        Matrix.from_block_cyclic(np.ones((1, 2 + is_last)), (WORLD.size, 2), layout, context=context)
    with pytest.raises(ValueError, match="callback may not"):
        Matrix.from_function(lambda i, j: tessera.det([[1]]), (N, N), context=context)
    if WORLD.size > 1:
        for unequal in np.ones((2, 3 + is_last)), np.ones((2, 3), np.float32 if is_last else float):
            with pytest.raises(ValueError, match="rank"):
                Matrix.from_rows(unequal, context=context)
        with pytest.raises(ValueError, match="rank"):
            Matrix.from_array([[WORLD.rank]], context=context)
    assert Matrix.from_rows([[1]], context=context).norm(1) == WORLD.size


def test_a_closed_context_says_so():
    with tessera.Context() as context:
        assert context.size == WORLD.size
        a = Matrix.from_array(definite(N), context=context)
        factors = tessera.Cholesky(a)
    for call in a.to_array, factors.slogdet, lambda: Matrix((1, 1), context=context):
        with pytest.raises(ValueError, match="closed"):
            call()
