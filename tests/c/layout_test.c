#include "support.h"

#if TESSERA_CUDA
#include <cuda_runtime_api.h>
#endif

enum { COLS = 7 };

static void on_one_rank(void) {
  const tessera_layout last = {.distribution = TESSERA_ON_RANK, .rank = ranks - 1};
  const tessera_array nothing = tessera_vector(precision, NULL, 0);
  tessera_matrix* const a = matrix_from(identity, ORDER, COLS);
  OK(tessera_copy_in(rank == last.rank ? array_from(numbered, ORDER, COLS) : nothing, &last, a));
  CHECK(equals(a, numbered, ORDER, COLS));

  const tessera_layout first_upper = {.distribution = TESSERA_ON_RANK, .triangle = TESSERA_UPPER};
  const tessera_array by_rows =
      tessera_row_major(precision, scratch(precision, 9, ORDER).data, ORDER, COLS, 9);
  OK(tessera_copy_out(a, rank == 0 ? by_rows : nothing, &first_upper));
  for (int k = 0; k < ORDER * COLS && rank == 0; ++k) {
    const int i = k % ORDER;
    const int j = k / ORDER;
    CHECK(near(load(by_rows, i, j), i <= j ? numbered(i, j) : 0));
  }
}

// ScaLAPACK's rule, against which Tessera's answer is checked.
static int64_t list_held(int64_t length, int64_t block, int source, int places, int place, int64_t* held) {
  int64_t count = 0;
  for (int64_t k = 0; k < length; ++k) {
    if ((k / block + source) % places == place) held[count++] = k;
  }
  return count;
}

static double complex numbered_from_offset(int64_t i, int64_t j) { return numbered(i + 1, j + 2); }

static void block_cyclic(const tessera_layout* layout, int grid_row, int grid_col) {
  int64_t rows[ORDER];
  int64_t cols[COLS];
  const int64_t height = list_held(ORDER, 3, layout->source_row, layout->grid_rows, grid_row, rows);
  const int64_t width = list_held(COLS, 2, layout->source_col, layout->grid_cols, grid_col, cols);
  int64_t count = 0;
  int64_t listed[ORDER];
  OK(tessera_local_rows(layout, rank, ORDER, &count, listed));
  CHECK(count == height);
  for (int64_t k = 0; k < height; ++k) CHECK(listed[k] == rows[k]);
  OK(tessera_local_cols(layout, rank, COLS, &count, NULL));
  CHECK(count == width);

  tessera_array local = scratch(precision, height + 2, width);
  for (int64_t k = 0; k < height * width; ++k)
    store(local, k % height, k / height, numbered(rows[k % height], cols[k / height]));
  tessera_matrix* const a = matrix_from(identity, ORDER - 1, COLS - 2);
  OK(tessera_copy_in(local, layout, a));
  CHECK(equals(a, numbered_from_offset, ORDER - 1, COLS - 2));

  local = scratch(precision, height, width);
  OK(tessera_copy_out(a, local, layout));
  for (int64_t k = 0; k < height * width; ++k) {
    const int64_t i = rows[k % height];
    const int64_t j = cols[k / height];
    CHECK(near(load(local, k % height, k / height), i >= 1 && j >= 2 ? numbered(i, j) : 0));
  }

  if (rank == ranks - 1) --local.cols;
  REFUSED(tessera_copy_out(a, local, layout), "but must hold");
}

static void on_any_grid(void) {
  const int rows = ranks == 4 ? 2 : ranks;
  const int cols = ranks / rows;
  tessera_layout layout = {.distribution = TESSERA_BLOCK_CYCLIC,
                           .block_rows = 3,
                           .block_cols = 2,
                           .grid_rows = rows,
                           .grid_cols = cols,
                           .source_row = rows - 1,
                           .offset_row = 1,
                           .offset_col = 2};
  block_cyclic(&layout, rank / cols, rank % cols);

  int reversed[ranks];
  for (int r = 0; r < ranks; ++r) reversed[r] = ranks - 1 - r;
  layout.source_col = cols - 1;
  layout.grid_order = TESSERA_COLUMN_MAJOR;
  layout.ranks = reversed;
  block_cyclic(&layout, reversed[rank] % rows, reversed[rank] / rows);
}

static void in_device_memory(void) {
  tessera_matrix* const a = matrix_from(identity, ORDER, COLS);
  const tessera_array host = array_from(numbered, ORDER, COLS);
  tessera_layout layout = {.memory = TESSERA_MEMORY_DEVICE};
  if (device == TESSERA_DEVICE_CPU) {
    REFUSED(tessera_copy_in(host, &layout, a), "GPU");
    return;
  }
#if TESSERA_CUDA
  const size_t bytes = sizeof(double complex) * ORDER * COLS;
  tessera_array on_gpu = host;
  cudaStream_t stream = NULL;
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  CHECK(cudaMalloc(&on_gpu.data, bytes) == cudaSuccess);
  layout.stream = stream;
  CHECK(cudaMemcpyAsync(on_gpu.data, host.data, bytes, cudaMemcpyHostToDevice, stream) == cudaSuccess);
  OK(tessera_copy_in(on_gpu, &layout, a));
  CHECK(equals(a, numbered, ORDER, COLS));

  OK(tessera_copy_out(matrix_from(minimum, ORDER, COLS), on_gpu, &layout));
  CHECK(cudaMemcpy(host.data, on_gpu.data, bytes, cudaMemcpyDeviceToHost) == cudaSuccess);
  for (int k = 0; k < ORDER * COLS; ++k)
    CHECK(near(load(host, k % ORDER, k / ORDER), minimum(k % ORDER, k / ORDER)));
  CHECK(cudaFree(on_gpu.data) == cudaSuccess && cudaStreamDestroy(stream) == cudaSuccess);
#endif
}

void test_layouts(void) {
  on_one_rank();
  on_any_grid();
  in_device_memory();
}
