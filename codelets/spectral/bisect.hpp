#pragma once

#include "codelets/shared_array.hpp"
#include "codelets/spectral/sturm.hpp"
#include "codelets/spectral/tabulate.hpp"

namespace tessera::detail {

void locate_eigenvalues(const SharedArray<SturmRow>& rows, SturmSearch search, const Table<double>& values);

}  // namespace tessera::detail
