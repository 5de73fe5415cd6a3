// The whole public API.
#pragma once

#include "tessera/arithmetic.hpp"
#include "tessera/bidiagonal.hpp"
#include "tessera/cholesky.hpp"
#include "tessera/cluster.hpp"
#include "tessera/context.hpp"
#include "tessera/dry_run.hpp"
#include "tessera/eigen.hpp"
#include "tessera/error.hpp"
#include "tessera/ldl.hpp"
#include "tessera/lu.hpp"
#include "tessera/matrix.hpp"
#include "tessera/polar.hpp"
#include "tessera/qr.hpp"
#include "tessera/structured.hpp"
#include "tessera/svd.hpp"
#include "tessera/types.hpp"
