"""PyTorch's and CuPy's arrays, where those are installed."""

import os
from types import SimpleNamespace

import numpy as np
import pytest
from samples import assert_close, assert_same, definite, dominant, random

import tessera
from tessera import Matrix

ON_GPU = os.environ["TESSERA_DEVICE"] == "gpu"
N = 45


@pytest.fixture(params=["torch cpu", "torch cuda", "cupy"] if ON_GPU else ["torch cpu"])
def library(request):
    name, *device = request.param.split()
    module = pytest.importorskip(name)
    if name == "cupy":
        return SimpleNamespace(
            put=module.asarray, get=module.asnumpy, stream=lambda: module.cuda.Stream(non_blocking=True)
        )
    return SimpleNamespace(
        put=lambda a: module.as_tensor(a, device=device[0]),
        get=lambda a: a.cpu().numpy(),
        stream=lambda: module.cuda.stream(module.cuda.Stream() if device == ["cuda"] else None),
    )


def taken(library, result):
    """It must be the library's own kind of array, on its device."""
    if isinstance(result, tuple):
        return tuple(taken(library, each) for each in result)
    like = library.put(np.zeros(1))
    assert (type(result), result.device) == (type(like), like.device)
    return library.get(result)


@pytest.mark.parametrize(
    "name", ["slogdet", "det", "inv", "cholesky", "lu_factor", "lu", "qr", "ldl", "eigvalsh", "svd", "polar"]
)
def test_results_are_of_the_same_kind(library, dtype, name):
    a, function = definite(12, dtype), getattr(tessera, name)
    assert_same(taken(library, function(library.put(a))), function(a))


def test_views_integers_and_lists(library):
    a, b = dominant(N, complex), random(N)
    given = library.put(a)
    assert_same(taken(library, tessera.solve(given.conj().T, b.tolist())), np.linalg.solve(a.conj().T, b))
    assert_same(taken(library, tessera.svdvals(given[::2, 1::3])), np.linalg.svdvals(a[::2, 1::3]))
    assert_same(taken(library, tessera.LU(a.real).solve(given[:, 0])), np.linalg.solve(a.real, a[:, 0]))
    assert_same(taken(library, tessera.inv(library.put(np.array([[2]])))), np.array([[0.5]]))
    assert_close(taken(library, tessera.lu_solve(tessera.lu_factor(given), a[:, 0])), np.eye(N)[0])
    assert_close(taken(library, tessera.solve_toeplitz(library.put(np.array([2.0, 1])), [3, 3])), [1, 1])
    np.testing.assert_array_equal(library.get(given), a)


def test_distributed_matrices(library, context):
    own, points = random(context.rank + 9, 5), library.put(np.arange(N) / N)
    matrix = Matrix.from_rows(library.put(own), context=context)
    assert_same(taken(library, matrix.to_rows(len(own), like=points)), own)
    matrix = Matrix.from_function(
        lambda i, j: points[i] - 2 * points[j], (N, N), like=points, context=context
    )
    assert_same(
        taken(library, matrix.to_array(like=points)), np.fromfunction(lambda i, j: (i - 2 * j) / N, (N, N))
    )


def test_a_tensor_that_wants_its_gradient_is_refused():
    torch = pytest.importorskip("torch")
    a = torch.eye(2, requires_grad=True)
    with pytest.raises(ValueError, match="gradients"):
        tessera.det(a)
    with torch.no_grad():
        assert tessera.det(a) == 1


@pytest.mark.skipif(not ON_GPU, reason="it needs a GPU")
@pytest.mark.parametrize("library", ["torch cuda", "cupy"], indirect=True)
def test_a_gpus_array_is_awaited_and_stays_off_the_host(library):
    n, context = 4096, tessera.default_context()
    shift = library.put(np.roll(np.eye(n), 1, axis=0))
    before = context.statistics()
    with library.stream():
        power = shift
        for _ in range(20):
            power = power @ shift
        product = library.get(tessera.inv(power) @ shift)
    after = context.statistics()
    assert_close(product, np.roll(np.eye(n), -20, axis=0))
    assert all(after[way] - before[way] < n * n / 8 for way in ("bytes_to_gpus", "bytes_from_gpus"))
