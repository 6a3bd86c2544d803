"""xarray: DataArray, Dataset and Variable. xarray aligns and broadcasts by name, and hands over what they wrap."""

from __future__ import annotations

from typing import Any

import xarray as xr

from lanewise.arrays.calls import Call, returned, unsupported_type
from lanewise.arrays.columns import count_results, refuse_outputs, results_of


def apply(call: Call) -> Any:
    refuse_outputs(call, "xarray objects")

    def on_data(*data: Any) -> Any:
        for wrapped in data:
            if type(wrapped).__module__.startswith("xarray"):  # one that xarray cannot unwrap
                raise unsupported_type(call.name, type(wrapped).__name__)
        return returned(results_of(call, data))

    join = xr.get_options()["arithmetic_join"]
    return xr.apply_ufunc(
        on_data,
        *call.operands,
        output_core_dims=[()] * count_results(call),
        join=join,
        dataset_join=join,
        dataset_fill_value=float("nan"),
        dask="allowed",
    )
