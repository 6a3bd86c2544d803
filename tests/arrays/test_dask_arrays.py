import pickle

import dask
import dask.array as da
import jax.numpy as jnp
import mpmath
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from distributed import Client, LocalCluster

import lanewise as lw
from tests.support import assert_same_bits

BOTH = lw.kernel(lambda a, b: (lw.erf(a) * b, a > b))
X = np.linspace(-3, 3, 60, dtype=np.float32).reshape(6, 10)


def refuse_to_compute(*_, **__):
    raise AssertionError("computed")


@pytest.mark.parametrize("other", [0.5, np.float64(0.5), X[0], X[:, :1].tolist(), da.from_array(X[:1], 3), da.ones(())])
def test_lazy_and_broadcast(other):
    with dask.config.set(scheduler=refuse_to_compute):
        results = BOTH(da.from_array(X, (4, 4)), other)
    for got, wanted in zip(results, BOTH(X, *dask.compute(other)), strict=True):
        assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape)
        assert_same_bits(got.compute(), wanted)


def test_unknown_sizes_masks_and_no_axes():
    x = da.from_array(X, 4)
    assert_same_bits(lw.erf(x[x > 0]).compute(), lw.erf(x[x > 0].compute()))
    assert_same_bits(lw.erf(x.max()).compute(), lw.erf(X.max()))
    assert (lw.erf(da.ma.masked_less(x, 0)).compute().mask == (X < 0)).all()


def test_kernels_of_one_name_are_not_confused():
    x = da.ones(3)
    one, two = (lw.kernel(lambda x, n=n: x + n)(x) for n in (1, 2))
    total = one + 10 * two + 100 * lw.kernel(lambda x: x + 3)(x) + 1000 * lw.kernel(lambda x: x)(x)
    assert total.compute()[0] == 1432
    assert lw.erf(x).name == lw.erf(x).name


def test_mistakes_raise_before_any_computing():
    with pytest.raises(TypeError, match="erf does not take complex"):
        lw.erf(da.ones(3, dtype=complex))
    with pytest.raises(ValueError, match="broadcast"):
        BOTH(da.ones(3), da.ones(4))
    with pytest.raises(TypeError, match="Delayed"):
        lw.erf(dask.delayed(1.0))


def test_a_task_keeps_to_its_own_thread(shares):
    x = np.full(1 << 21, -2.5)
    lw.gamma(da.from_array(x, 1 << 20)).compute(scheduler="threads")
    pl.DataFrame({"x": x}).select(lw.gamma(pl.col("x")))
    assert not shares
    lw.gamma(x)
    assert shares == [8]


def test_a_worker_compiles_a_kernel_once():
    (layer,) = [x for name, x in BOTH(da.ones(4), 1)[0].dask.layers.items() if "lambda" in name]
    first, second = (pickle.loads(pickle.dumps(layer.task.func))._call.kernel for _ in range(2))
    assert first is second


def test_a_cluster_with_more_data_than_memory():
    def pools_started():
        from lanewise.runtimes.cpu import splitting, teams

        return teams._team.cache_info().currsize + splitting._executor.cache_info().currsize

    limit, chunk, chunks = 500 << 20, 1 << 20, 160  # 1.25 GiB of float64
    fitted, gain = lw.approximate(mpmath.ellipk, (0, 0.9), progress=False), 3.0
    formula = lw.kernel(lambda x: gain * lw.grad(fitted)(x) + lw.erf(x))
    x = (da.arange(chunk * chunks, chunks=chunk, dtype=np.float64) / chunk).map_blocks(lambda x: (x - x[0]) * 0.9)
    assert x.nbytes > 2 * limit
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, memory_limit=limit, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        client.run(lambda: __import__("lanewise").set_num_threads(8))  # Dask's own OMP_NUM_THREADS no longer holds it
        totals = dask.compute(formula(x).sum(), fitted(x).max())
        pools = client.run(pools_started)
    one = np.arange(chunk) / chunk * 0.9
    assert totals == (pytest.approx(chunks * formula(one).sum(), rel=1e-12), fitted(one).max())
    assert list(pools.values()) == [0, 0]


@pytest.mark.parametrize(
    "partner", [1.0, da.ones(2), pd.Series([1.0, 2]), pl.Series([1.0, 2])], ids=lambda x: type(x).__module__
)
@pytest.mark.parametrize(
    "make",
    [jnp.ones, lambda n: pa.chunked_array([[1.0] * n]), lambda n: scipy.sparse.coo_array(np.ones(n))],
    ids=["jax", "arrow", "sparse"],
)
def test_other_kinds_are_not_copied(make, partner):
    with pytest.raises(TypeError, match="hypot does not take"):
        lw.hypot(make(2), partner)
