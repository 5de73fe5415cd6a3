#pragma once

#include "interfaces/c/handles.hpp"
#include "tessera/bidiagonal.hpp"
#include "tessera/cholesky.hpp"
#include "tessera/ldl.hpp"
#include "tessera/lu.hpp"
#include "tessera/qr.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): C's name
struct tessera_factors
    : tessera::c::Handle<tessera::Cholesky, tessera::Lu, tessera::Qr, tessera::Ldl, tessera::Bidiagonal> {};
