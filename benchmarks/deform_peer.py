"""libigl's side of the deformation benchmark, run in the peers' environment."""

import sys
import time

import igl
import numpy as np

problem = dict(np.load(sys.argv[1]))
vertices, held = problem["vertices"], problem["held"].astype(np.int32)
data = igl.ARAPData()
data.energy, data.max_iter = igl.ARAPEnergyType.ARAP_ENERGY_TYPE_SPOKES_AND_RIMS, int(sys.argv[2])
began = time.perf_counter()
igl.arap_precomputation(vertices, problem["triangles"], 3, held, data)
prepared = time.perf_counter()
result = igl.arap_solve(problem["places"], data, vertices)
times = prepared - began, (time.perf_counter() - prepared) / data.max_iter
np.savez(sys.argv[1], result=result, times=times)
