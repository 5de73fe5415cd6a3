// Tessera for C99. Link Tessera::c. The C++ header of each topic describes its algorithms in more detail.
//
// - Calls are collective over the ranks of their context unless they say otherwise, and return when their
//   result is ready. One thread at a time may use a context and what was made from it.
// - A call that fails returns the same status on every rank, and makes no handle. The context stays usable.
//   A rank that passes a null handle for the context, or for the call's main operand, fails alone.
//   If the others then wait for it, they end the job.
// - You destroy every handle that you get, in any order. Arrays and options are not kept after a call.
// - Positions count from 0. Pivots and the index of an error count from 1, as in LAPACK.
// - Zero is the default of every option, and a null pointer that of a whole struct of them. Members named
//   `reserved` must be zero, so start from `= {0}` or from designated members.
#ifndef TESSERA_TESSERA_H
#define TESSERA_TESSERA_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
// NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C

// ---- Errors ----

typedef int tessera_status;
enum {
  TESSERA_SUCCESS = 0,
  TESSERA_ERROR_INVALID_ARGUMENT,  ///< Handles, sizes or options that do not fit, or ranks that disagree.
  TESSERA_ERROR_INVALID_INPUT,     ///< A NaN or an infinity. The index is its row.
  TESSERA_ERROR_NOT_POSITIVE_DEFINITE,  ///< The index is the order of the first leading minor that is not.
  TESSERA_ERROR_SINGULAR,               ///< No digit would be correct. The index is a zero pivot's.
  TESSERA_ERROR_ZERO_PIVOT,             ///< A method that does not pivot broke down at the index.
  TESSERA_ERROR_NO_CONVERGENCE,
  TESSERA_ERROR_OVERFLOW,  ///< The result is too large or too small for the precision.
  TESSERA_ERROR_OUT_OF_MEMORY,
  TESSERA_ERROR_DEVICE,    ///< There is no GPU, or a CUDA call failed.
  TESSERA_ERROR_CALLBACK,  ///< The caller's own function failed.
  TESSERA_ERROR_INTERNAL,
  TESSERA_ERROR_OUTPUT  ///< A file could not be written.
};

/// Such as "0.1.0". None of the calls in this section is collective.
const char* tessera_version(void);

/// Such as "not_positive_definite".
const char* tessera_status_name(tessera_status status);

/// Why this thread's last failed call failed, and where: 0 if it has no index. The text lasts until the next
/// failure.
const char* tessera_error_message(void);
int64_t tessera_error_index(void);

/// For wrappers with checks of their own: records a failure as the last one, and returns its status.
tessera_status tessera_set_error(tessera_status status, const char* message);

// ---- Vocabulary ----
// No two enumerators have one value, so a misplaced one is an error. A 0 stands for the first of its type,
// except where a precision or a factor has to be named.

/// `float`, `double`, and pairs of them as in `float _Complex` and `double _Complex`.
typedef int tessera_precision;
enum { TESSERA_FLOAT32 = 101, TESSERA_FLOAT64, TESSERA_COMPLEX64, TESSERA_COMPLEX128 };

/// A, Aᵀ or Aᴴ.
typedef int tessera_op;
enum { TESSERA_OP_NONE = 111, TESSERA_OP_TRANSPOSE, TESSERA_OP_ADJOINT };

typedef int tessera_triangle;
enum { TESSERA_LOWER = 121, TESSERA_UPPER };

typedef int tessera_side;
enum { TESSERA_LEFT = 131, TESSERA_RIGHT };

/// A unit diagonal counts as ones and is not read.
typedef int tessera_diagonal;
enum { TESSERA_DIAGONAL_STORED = 141, TESSERA_DIAGONAL_UNIT };

/// A = Aᴴ or A = Aᵀ.
typedef int tessera_symmetry;
enum { TESSERA_HERMITIAN = 151, TESSERA_SYMMETRIC };

typedef int tessera_norm_kind;
enum { TESSERA_NORM_FROBENIUS = 161, TESSERA_NORM_MAX, TESSERA_NORM_ONE, TESSERA_NORM_INFINITY };

typedef int tessera_order;
enum { TESSERA_COLUMN_MAJOR = 171, TESSERA_ROW_MAJOR };

/// How a solve or a determinant is computed: see method.hpp. The automatic method is the fastest whose result
/// holds up. The next three are for structured matrices.
typedef int tessera_method;
enum {
  TESSERA_METHOD_AUTO = 501,
  TESSERA_METHOD_SCHUR,
  TESSERA_METHOD_FFT,
  TESSERA_METHOD_PIVOTED,
  TESSERA_METHOD_LU,
  TESSERA_METHOD_CHOLESKY,
  TESSERA_METHOD_LDL,
  TESSERA_METHOD_QR,
  TESSERA_METHOD_SVD
};

/// A number of any precision. For a real matrix, `imag` must be 0.
typedef struct tessera_scalar {
  double real;
  double imag;
} tessera_scalar;

/// An array of the caller's, which must have the precision of the matrix that it meets. A leading dimension
/// of 0 means that there is no padding. A vector is an array of one column.
typedef struct tessera_array {
  tessera_precision precision;
  tessera_order order;
  void* data;
  int64_t rows;
  int64_t cols;
  int64_t leading_dimension;
} tessera_array;

/// These only fill in the struct. The data may be const if the array is an input.
tessera_array tessera_column_major(tessera_precision precision, const void* data, int64_t rows, int64_t cols,
                                   int64_t leading_dimension);
tessera_array tessera_row_major(tessera_precision precision, const void* data, int64_t rows, int64_t cols,
                                int64_t leading_dimension);
tessera_array tessera_vector(tessera_precision precision, const void* data, int64_t length);

// ---- Contexts ----

/// The ranks of a communicator, and the cores and GPUs that they compute on.
typedef struct tessera_context tessera_context;

typedef int tessera_device;
enum { TESSERA_DEVICE_AUTO = 201, TESSERA_DEVICE_CPU, TESSERA_DEVICE_GPU };

typedef int tessera_transport;
enum { TESSERA_TRANSPORT_AUTO = 211, TESSERA_TRANSPORT_MPI, TESSERA_TRANSPORT_NCCL, TESSERA_TRANSPORT_HOST };

/// Every rank passes the same device, transport, grid and tile.
typedef struct tessera_options {
  tessera_device device;
  tessera_transport transport;
  int grid_rows;
  int grid_cols;
  int64_t tile;
  /// This rank's CPU workers, the most GPUs that it takes, and the bytes that it may fill on each.
  int threads;
  int gpus;
  int64_t gpu_memory;
  /// Told of a long call's advance, a few times a second, on the calling thread.
  void (*progress)(const char* step, double fraction, void* user);
  void* progress_user;
  /// Asked as often, with the same `progress_user`. A result other than 0 ends the call, on every rank, with
  /// TESSERA_ERROR_CALLBACK.
  int (*cancel)(void* user);
  bool
      shares_node;  ///< The node's other ranks compute meanwhile, on cores that the launcher has not divided.
  int64_t reserved[14];
} tessera_options;

/// Starts MPI if the program has not, and then also finalizes it at exit. Until MPI runs, a rank with a null
/// result or a misplaced enumerator fails alone.
tessera_status tessera_context_create(MPI_Comm comm, const tessera_options* options,
                                      tessera_context** context);

/// The same from a Fortran handle, which other languages use too. Null stands for MPI_COMM_WORLD.
tessera_status tessera_context_create_fortran(const MPI_Fint* comm, const tessera_options* options,
                                              tessera_context** context);

/// The context lasts until all that was made from it is destroyed too. Every `destroy` accepts null.
void tessera_context_destroy(tessera_context* context);

typedef struct tessera_context_info {
  int rank;
  int ranks;
  int grid_rows;
  int grid_cols;
  tessera_device device;        ///< The CPU or the GPU.
  tessera_transport transport;  ///< MPI, NCCL or the host.
  int64_t reserved[8];
} tessera_context_info;

/// These three are not collective. The communicator is a duplicate, which lasts as long as the context.
tessera_status tessera_context_inquire(const tessera_context* context, tessera_context_info* info);
tessera_status tessera_context_communicator(const tessera_context* context, MPI_Comm* comm);
/// The rank in each of the grid's `places`, by rows. Unless a grid was named, ranks that share a GPU have
/// one.
tessera_status tessera_context_grid_ranks(const tessera_context* context, int ranks[], int64_t places);

/// Frees the GPU memory and pinned memory that no matrix of this process is using. Not collective.
tessera_status tessera_context_release_memory(const tessera_context* context);

/// Counts since the context was made, or since they were reset. Those from `bytes_to_gpus` on cover all
/// contexts of the process.
typedef struct tessera_statistics {
  int64_t cpu_tasks;
  int64_t cuda_tasks;
  int64_t messages;
  int64_t bytes_sent;
  int64_t bytes_sent_from_gpus;
  int64_t bytes_to_gpus;
  int64_t bytes_from_gpus;
  int64_t bytes_between_gpus;
  int64_t peak_host_bytes;
  int64_t peak_gpu_bytes;
  int64_t reserved[14];
} tessera_statistics;

/// The sums over all ranks, and one entry for each rank.
tessera_status tessera_context_statistics(const tessera_context* context, tessera_statistics* sums);
tessera_status tessera_context_statistics_by_rank(const tessera_context* context,
                                                  tessera_statistics by_rank[], int64_t ranks);
/// Not collective.
tessera_status tessera_context_reset_statistics(const tessera_context* context);

/// What one rank runs on. It lasts as long as the visit, as a trace event does, and both may gain members.
typedef struct tessera_resources {
  int rank;
  int threads;
  const char* host;
  int gpus;
  const char* const* gpu_names;
} tessera_resources;

/// Visits every rank's resources in turn.
tessera_status tessera_context_resources(const tessera_context* context,
                                         void (*visit)(const tessera_resources* resources, void* user),
                                         void* user);

/// A task, a message or a copy, in seconds since the trace started.
typedef struct tessera_trace_event {
  const char* name;
  const char* lane;  ///< The worker, the message's other end, or the copy's direction.
  int rank;
  double start;
  double end;
} tessera_trace_event;

/// At the finish, rank 0 visits the events of all ranks.
tessera_status tessera_context_start_trace(const tessera_context* context);
tessera_status tessera_context_finish_trace(const tessera_context* context,
                                            void (*visit)(const tessera_trace_event* event, void* user),
                                            void* user);

// ---- Dry runs: the memory and time that calls would take ----

/// A machine that need not exist. Zeros stand for one rank with one H100, and a 200 Gbit/s network.
typedef struct tessera_machine {
  tessera_device device;
  int grid_rows;
  int grid_cols;
  int devices_per_rank;  ///< GPUs, or CPU workers.
  int64_t tile;
  int64_t gpu_memory;
  double flops_per_second;  ///< Of one device, in products of large float64 tiles.
  double network_bytes_per_second;
  double network_latency;
  int64_t reserved[8];
} tessera_machine;

typedef struct tessera_rank_forecast {
  int64_t tasks;
  double flops;
  int64_t messages;
  int64_t bytes_sent;
  int64_t peak_bytes;  ///< Of tiles and their copies, the matrices that were there before included.
  int64_t reserved[7];
} tessera_rank_forecast;

typedef struct tessera_forecast {
  int64_t peak_bytes;  ///< On the rank that needs most.
  double seconds;      ///< From a model, not a measurement.
  int64_t critical_path_tasks;
  double critical_path_seconds;
  bool depends_on_data;     ///< Typical pivots or iteration counts stood in for the real ones.
  bool exceeds_gpu_memory;  ///< Tiles would pass through host memory, and the times leave that out.
  int64_t reserved[7];
} tessera_forecast;

/// The grid, devices and limits of a real context. Not collective.
tessera_status tessera_context_machine(const tessera_context* context, tessera_machine* machine);

/// A context in this process alone, on which nothing runs. The values that its calls give mean nothing.
tessera_status tessera_dry_run_create(const tessera_machine* machine, tessera_context** dry_run);

/// What the calls that `work` makes on the dry run would cost. If `work` fails, this returns its status.
/// `by_rank` is null, or has an entry for each of the machine's `ranks`.
tessera_status tessera_dry_run_forecast(const tessera_context* dry_run,
                                        tessera_status (*work)(const tessera_context* dry_run, void* user),
                                        void* user, tessera_forecast* forecast,
                                        tessera_rank_forecast* by_rank, int64_t ranks);

// ---- Matrices ----

/// A dense matrix of one precision, in square tiles that are distributed over a context's grid.
typedef struct tessera_matrix tessera_matrix;

/// All zeros, and no memory until it is written. A tile of 0 takes the context's.
tessera_status tessera_matrix_create(const tessera_context* context, tessera_precision precision,
                                     int64_t rows, int64_t cols, int64_t tile, tessera_matrix** a);
void tessera_matrix_destroy(tessera_matrix* a);

typedef struct tessera_matrix_info {
  tessera_precision precision;
  int64_t rows;
  int64_t cols;
  int64_t tile;  ///< 0 for a structured matrix.
  int64_t reserved[4];
} tessera_matrix_info;

/// Not collective.
tessera_status tessera_matrix_inquire(const tessera_matrix* a, tessera_matrix_info* info);

/// A copy of the matrix, or of the block that starts at (row, col).
tessera_status tessera_matrix_clone(const tessera_matrix* a, tessera_matrix** copy);
tessera_status tessera_matrix_block(const tessera_matrix* a, int64_t row, int64_t col, int64_t rows,
                                    int64_t cols, tessera_matrix** copy);

/// Overwrites the block that starts at (row, col) with another matrix.
tessera_status tessera_matrix_set_block(tessera_matrix* a, int64_t row, int64_t col,
                                        const tessera_matrix* values);

/// Where a callback runs: on the thread that called Tessera, or on all CPU workers at once.
typedef int tessera_threads;
enum { TESSERA_THREADS_CALLER = 301, TESSERA_THREADS_WORKERS };

/// Sets each A(i, j) to entry(i, j, user), which is called once, on the rank that holds it. A collective call
/// in a callback gives TESSERA_ERROR_INVALID_ARGUMENT.
tessera_status tessera_matrix_fill(tessera_matrix* a,
                                   tessera_scalar (*entry)(int64_t i, int64_t j, void* user), void* user,
                                   tessera_threads threads);

/// The same for a column-major tile at a time, which starts at (row, col) and has its leading dimension set.
/// It starts as zeros. A result other than 0 fails the call.
tessera_status tessera_matrix_fill_tiles(tessera_matrix* a,
                                         int (*fill)(int64_t row, int64_t col, tessera_array tile,
                                                     void* user),
                                         void* user, tessera_threads threads);

/// Whether a callback only reads the tiles, or changes them.
typedef int tessera_access;
enum { TESSERA_READ = 331, TESSERA_UPDATE };

/// The same for tiles that keep their entries.
tessera_status tessera_matrix_visit_tiles(tessera_matrix* a, tessera_access access,
                                          int (*visit)(int64_t row, int64_t col, tessera_array tile,
                                                       void* user),
                                          void* user, tessera_threads threads);

/// The last two for a context on GPUs, with the tile in the memory of the current one. They first wait for
/// the work that is on the rank's GPUs. Several threads call back at once, and should only start work in the
/// cudaStream_t.
tessera_status tessera_matrix_fill_tiles_on_gpu(tessera_matrix* a,
                                                int (*fill)(int64_t row, int64_t col, tessera_array tile,
                                                            void* stream, void* user),
                                                void* user);
tessera_status tessera_matrix_visit_tiles_on_gpu(tessera_matrix* a, tessera_access access,
                                                 int (*visit)(int64_t row, int64_t col, tessera_array tile,
                                                              void* stream, void* user),
                                                 void* user);

/// Writes or reads the block at (row, col), in host memory. Every rank passes, or gets, the same values.
tessera_status tessera_matrix_set(tessera_matrix* a, int64_t row, int64_t col, tessera_array values);
tessera_status tessera_matrix_get(const tessera_matrix* a, int64_t row, int64_t col, tessera_array values);

/// Adds entry k of the vector to A(rows[k], cols[k]). Every rank passes the same entries.
tessera_status tessera_matrix_add_entries(tessera_matrix* a, const int64_t rows[], const int64_t cols[],
                                          tessera_array values);

/// Every rank gets the min(rows, cols) entries of the diagonal.
tessera_status tessera_matrix_get_diagonal(const tessera_matrix* a, tessera_array values);

/// A = A + shift · I, and A = A + diag(values).
tessera_status tessera_matrix_shift_diagonal(tessera_matrix* a, tessera_scalar shift);
tessera_status tessera_matrix_add_to_diagonal(tessera_matrix* a, tessera_array values);

// ---- Files ----
// Every rank passes the same path. Warnings go to rank 0's standard error.

/// The contents tell the format: NumPy's, Matrix Market or text. Unless `triangle` is 0, the other one
/// becomes zeros.
tessera_status tessera_load(const tessera_context* context, const char* path, tessera_precision precision,
                            tessera_triangle triangle, tessera_matrix** a);

/// The name ends in .npy, .mtx or .csv. The file appears whole, or not at all.
tessera_status tessera_save(const char* path, const tessera_matrix* a);

// ---- The caller's layouts ----

/// Every rank has the whole matrix, one rank has, or it is distributed as in ScaLAPACK.
typedef int tessera_distribution;
enum { TESSERA_REPLICATED = 311, TESSERA_ON_RANK, TESSERA_BLOCK_CYCLIC };

typedef int tessera_memory;
enum { TESSERA_MEMORY_HOST = 321, TESSERA_MEMORY_DEVICE };

/// How the caller stores a matrix. Ranks may differ in `stream` alone. Members that belong to another
/// distribution must be 0.
typedef struct tessera_layout {
  tessera_distribution distribution;
  int rank;                   ///< For TESSERA_ON_RANK.
  tessera_triangle triangle;  ///< Unless it is 0, the other triangle is neither read nor written.
  tessera_memory memory;
  void* stream;  ///< Device memory is read or written after this cudaStream_t's work, or if null, the GPU's.

  /// For TESSERA_BLOCK_CYCLIC. The blocks and the grid need not be the context's tiles and grid.
  int64_t block_rows;
  int64_t block_cols;
  int grid_rows;
  int grid_cols;
  int source_row;  ///< The grid row and column that hold the first block.
  int source_col;
  int64_t offset_row;  ///< Where the matrix starts in the caller's, which may be larger.
  int64_t offset_col;
  tessera_order grid_order;  ///< In which ranks fill the grid. Here 0 means by rows, as in BLACS.
  const int* ranks;          ///< One for each place, in that order. Null stands for 0, 1, 2, …
  int64_t reserved[8];
} tessera_layout;

/// Overwrites the matrix with the caller's entries, or those with the matrix. `local` is this rank's array:
/// of the matrix's size, or if block-cyclic, no smaller than its share. It may be empty if it holds nothing.
tessera_status tessera_copy_in(tessera_array local, const tessera_layout* layout, tessera_matrix* a);
tessera_status tessera_copy_out(const tessera_matrix* a, tessera_array local, const tessera_layout* layout);

/// How many of the first `rows` rows of a block-cyclic matrix a rank holds, and unless `indices` is null,
/// which. Likewise the columns. The offset plays no part. Not collective.
tessera_status tessera_local_rows(const tessera_layout* layout, int rank, int64_t rows, int64_t* count,
                                  int64_t indices[]);
tessera_status tessera_local_cols(const tessera_layout* layout, int rank, int64_t cols, int64_t* count,
                                  int64_t indices[]);

/// How many CUDA devices this rank computes on, and unless `ids` is null, which. One of them must hold its
/// device arrays. Not collective.
tessera_status tessera_gpus_of(const tessera_context* context, int* count, int* ids);

// ---- Arithmetic ----
// Operands have one context and one precision. The one that is written is none of the inputs.

/// B = alpha · op(A) + beta · B
tessera_status tessera_add(tessera_scalar alpha, tessera_op op, const tessera_matrix* a, tessera_scalar beta,
                           tessera_matrix* b);

/// C = alpha · op_a(A) · op_b(B) + beta · C
tessera_status tessera_multiply(tessera_scalar alpha, tessera_op op_a, const tessera_matrix* a,
                                tessera_op op_b, const tessera_matrix* b, tessera_scalar beta,
                                tessera_matrix* c);

/// C = alpha · op(A) · op(A)ᴴ + beta · C, in one triangle of C.
tessera_status tessera_hermitian_update(double alpha, tessera_op op, const tessera_matrix* a, double beta,
                                        tessera_triangle triangle, tessera_matrix* c);

/// B = op(A)⁻¹ · B or B · op(A)⁻¹, for the named triangle of A.
tessera_status tessera_solve_triangular(tessera_side side, tessera_triangle triangle,
                                        tessera_diagonal diagonal, tessera_op op, const tessera_matrix* a,
                                        tessera_matrix* b);

/// B = op(A) · B or B · op(A), for the named triangle of A.
tessera_status tessera_multiply_triangular(tessera_side side, tessera_triangle triangle,
                                           tessera_diagonal diagonal, tessera_op op, const tessera_matrix* a,
                                           tessera_matrix* b);

/// A = diag(factors) · A, and A = A · diag(factors).
tessera_status tessera_scale_rows(tessera_array factors, tessera_matrix* a);
tessera_status tessera_scale_columns(tessera_array factors, tessera_matrix* a);

tessera_status tessera_norm(tessera_norm_kind kind, const tessera_matrix* a, double* norm);

/// Of each row or column as a vector: the Frobenius norm is its length.
tessera_status tessera_row_norms(tessera_norm_kind kind, const tessera_matrix* a, double norms[],
                                 int64_t rows);
tessera_status tessera_column_norms(tessera_norm_kind kind, const tessera_matrix* a, double norms[],
                                    int64_t cols);

tessera_status tessera_trace(const tessera_matrix* a, tessera_scalar* trace);

/// The trace of op(A) · B. With TESSERA_OP_ADJOINT, which a 0 stands for here, that is the sum of all
/// conj(A(i, j)) · B(i, j).
tessera_status tessera_dot(tessera_op op, const tessera_matrix* a, const tessera_matrix* b,
                           tessera_scalar* sum);

/// Overwrites the other triangle with the mirror image of `source`.
tessera_status tessera_symmetrize(tessera_matrix* a, tessera_triangle source, tessera_symmetry symmetry);

/// The first entry that differs from its mirror image by more than rounding, or (−1, −1).
tessera_status tessera_find_asymmetry(const tessera_matrix* a, tessera_symmetry symmetry, int64_t* row,
                                      int64_t* col);

// ---- Factorizations ----
// These calls, and the spectral ones, work in the memory of the matrix that they are given. They take its
// entries, and leave an empty handle to destroy; one that fails may do so too. To keep it, pass a clone.

/// The result of any of the five factorizations. Asking it for what its kind lacks is an error.
typedef struct tessera_factors tessera_factors;

/// Equilibration scales rows and columns by powers of two. The factors and the condition estimate then
/// describe the scaled matrix; solves, inverse and determinant still describe A.
typedef int tessera_scaling;
enum { TESSERA_SCALING_NONE = 401, TESSERA_SCALING_EQUILIBRATE };

typedef int tessera_pivoting;
enum { TESSERA_PIVOTING_THRESHOLD = 411, TESSERA_PIVOTING_NONE };

/// With them on, a solve or an inverse gives TESSERA_ERROR_SINGULAR if the matrix is singular to working
/// precision or pivot growth has spoiled the factors, and LU chooses its pivots in balanced units. With them
/// off, both do as LAPACK does, which is what inverse iteration needs.
typedef int tessera_safeguards;
enum { TESSERA_SAFEGUARDS_ON = 441, TESSERA_SAFEGUARDS_OFF };

/// An option that a factorization does not have must be 0.
/// With a `triangle` of 0, the upper triangle must mirror the lower, up to rounding, or be zero. With a
/// `symmetry` of 0, the matrix must be Hermitian. Any other gives TESSERA_ERROR_INVALID_INPUT.
typedef struct tessera_factor_options {
  tessera_scaling scaling;        ///< Cholesky, LU, QR and LDL.
  tessera_triangle triangle;      ///< Cholesky and LDL, which read no other.
  tessera_symmetry symmetry;      ///< LDL.
  tessera_pivoting pivoting;      ///< LDL.
  tessera_safeguards safeguards;  ///< LU. The others have `tessera_factors_set_safeguards`.
  int64_t reserved[7];
} tessera_factor_options;

/// A = L Lᴴ = Uᴴ U
tessera_status tessera_cholesky(tessera_matrix* a, const tessera_factor_options* options,
                                tessera_factors** factors);

/// P A = L U. A singular matrix is no error here, nor in QR or in LDL with pivoting.
tessera_status tessera_lu(tessera_matrix* a, const tessera_factor_options* options,
                          tessera_factors** factors);

/// A = Q R
tessera_status tessera_qr(tessera_matrix* a, const tessera_factor_options* options,
                          tessera_factors** factors);

/// P A Pᵀ = L D Lᴴ or L D Lᵀ, where D has blocks of order 1 and 2.
tessera_status tessera_ldl(tessera_matrix* a, const tessera_factor_options* options,
                           tessera_factors** factors);

/// Qᴴ A P = B, which is real and bidiagonal: upper unless A is wide.
tessera_status tessera_bidiagonal(tessera_matrix* a, const tessera_factor_options* options,
                                  tessera_factors** factors);

/// These adopt what LAPACK's potrf, getrf and geqrf leave. `norm` is the 1-norm of A, for `rcond` alone.
/// Every rank passes all the pivots, or all of `tau`.
tessera_status tessera_cholesky_from_factor(tessera_matrix* packed, tessera_triangle triangle, double norm,
                                            tessera_factors** factors);
tessera_status tessera_lu_from_factors(tessera_matrix* packed, const int64_t pivots[], int64_t count,
                                       double norm, tessera_factors** factors);
tessera_status tessera_qr_from_factors(tessera_matrix* packed, tessera_array tau, tessera_factors** factors);

/// The X of `tessera_solve` by QR: least squares if A is tall, and least norm if it is wide.
tessera_status tessera_least_squares(tessera_matrix* a, const tessera_matrix* b,
                                     const tessera_factor_options* options, tessera_matrix** x);

typedef struct tessera_mixed_report {
  int iterations;
  bool fell_back;  ///< To `tessera_solve`, whose report the next three are from. Otherwise they are NaN or 0.
  double rcond;
  double error_bound;
  tessera_method method;
  int64_t reserved[4];
} tessera_mixed_report;

/// B = A⁻¹ B to double precision, from an LU in single precision. A stays as it is. `report` may be null.
tessera_status tessera_solve_mixed(const tessera_matrix* a, tessera_matrix* b,
                                   const tessera_factor_options* options, tessera_mixed_report* report);

void tessera_factors_destroy(tessera_factors* factors);

/// For later calls on any factors but a bidiagonal form. It is not collective, but every rank sets the same.
tessera_status tessera_factors_set_safeguards(tessera_factors* factors, tessera_safeguards safeguards);

/// B = op(A)⁻¹ B. Only LU and QR take an `op`. For a tall A, QR replaces B by the least-squares solution,
/// or with an `op` by the one of least norm, so that B's rows change.
tessera_status tessera_factors_solve(const tessera_factors* factors, tessera_op op, tessera_matrix* b);

/// Cholesky: they become the factors of A + V Vᴴ, of A − V Vᴴ, and of [A B; Bᴴ C]. After a failure they are
/// as they were. `triangle` is that of C, as in the options.
tessera_status tessera_factors_update(tessera_factors* factors, const tessera_matrix* v);
tessera_status tessera_factors_downdate(tessera_factors* factors, const tessera_matrix* v);
tessera_status tessera_factors_extend(tessera_factors* factors, const tessera_matrix* b,
                                      const tessera_matrix* c, tessera_triangle triangle);

/// Cholesky, LU and LDL.
tessera_status tessera_factors_inverse(const tessera_factors* factors, tessera_matrix** inverse);

/// det A = sign · exp(log_abs). The sign has magnitude 1, or is 0 with log_abs = −∞. `sign` may be null.
tessera_status tessera_factors_log_det(const tessera_factors* factors, double* log_abs, tessera_scalar* sign);

/// An estimate of 1 / (‖A‖₁ ‖A⁻¹‖₁). For QR it is that of R, with columns of length 1.
tessera_status tessera_factors_rcond(const tessera_factors* factors, double* rcond);

/// LDL: the backward error is about this many roundings.
tessera_status tessera_factors_growth(const tessera_factors* factors, double* growth);

/// QR: the first column that depends on those before it to working precision, counted from 1, or else 0.
tessera_status tessera_factors_dependent_column(const tessera_factors* factors, int64_t* column);

typedef int tessera_factor;
enum {
  TESSERA_FACTOR_L = 421,  ///< Cholesky, LU and LDL.
  TESSERA_FACTOR_U,        ///< Cholesky and LU.
  TESSERA_FACTOR_D,        ///< LDL.
  TESSERA_FACTOR_R,        ///< QR.
  TESSERA_FACTOR_PACKED,   ///< Cholesky, LU and QR, as LAPACK leaves them.
  TESSERA_FACTOR_Q,        ///< QR and the bidiagonal form: square.
  TESSERA_FACTOR_THIN_Q,   ///< Its first min(m, n) columns.
  TESSERA_FACTOR_P,        ///< The bidiagonal form.
  TESSERA_FACTOR_THIN_P
};

/// A copy of one factor.
tessera_status tessera_factors_extract(const tessera_factors* factors, tessera_factor which,
                                       tessera_matrix** copy);

/// C = op(Q) C or C op(Q), without forming Q. `which` is TESSERA_FACTOR_Q or TESSERA_FACTOR_P.
tessera_status tessera_factors_apply(const tessera_factors* factors, tessera_factor which, tessera_side side,
                                     tessera_op op, tessera_matrix* c);

/// LU and LDL: the first pivot that is exactly zero, counted from 1, or else 0. This and the following calls
/// on factors are not collective.
tessera_status tessera_factors_zero_pivot(const tessera_factors* factors, int64_t* pivot);

/// LU and LDL: row i of P A is row permutation[i] of A, for all of A's `rows`.
tessera_status tessera_factors_permutation(const tessera_factors* factors, int64_t permutation[],
                                           int64_t rows);

/// LAPACK's `ipiv` of an LU, and its `tau` of a QR. Both have min(m, n) entries.
tessera_status tessera_factors_pivots(const tessera_factors* factors, int64_t pivots[], int64_t count);
tessera_status tessera_factors_tau(const tessera_factors* factors, tessera_array tau);

/// LDL: how many eigenvalues have each sign. A complex symmetric matrix has no inertia.
tessera_status tessera_factors_inertia(const tessera_factors* factors, int64_t* positive, int64_t* negative,
                                       int64_t* zero);

/// The bidiagonal form: B's min(m, n) diagonal entries, the one fewer beside them, and unless `triangle` is
/// null, on which side those are. Both vectors are real, also for a complex matrix.
tessera_status tessera_factors_diagonals(const tessera_factors* factors, tessera_array diagonal,
                                         tessera_array off_diagonal, tessera_triangle* triangle);

// ---- Solves and determinants in one call ----
// They balance the matrix, check their result, and turn to QR where pivots grow. A stays as it is.

typedef struct tessera_dense_options {
  tessera_method method;  ///< The one to try first: LU, Cholesky, LDL or QR. A solve may also take the SVD.
  double cutoff;  ///< For the SVD: values up to this share of the largest count as 0. By default, their
                  ///< rounding.
  int64_t reserved[7];
} tessera_dense_options;

typedef struct tessera_dense_report {
  tessera_method method;  ///< The one that gave the result.
  bool singular;          ///< To working precision, so that the determinant may be 0. A solve fails instead.
  double rcond;           ///< Of the balanced matrix.
  double error_bound;     ///< On ‖x − exact‖∞ / ‖x‖∞ for every column, or on the error of log det.
  int64_t rank;           ///< From the SVD alone.
  int64_t reserved[7];
} tessera_dense_report;

/// B = A⁻¹ B. For a tall or wide A it is the solution of least squares or least norm, and B's rows change.
/// It fails, and leaves B as it was, if no digit would be correct. The SVD takes an A of any rank. `report`
/// may be null.
tessera_status tessera_solve(const tessera_matrix* a, tessera_matrix* b, const tessera_dense_options* options,
                             tessera_dense_report* report);

/// det A = sign · exp(log_abs). `sign` and `report` may be null.
tessera_status tessera_log_det(const tessera_matrix* a, const tessera_dense_options* options, double* log_abs,
                               tessera_scalar* sign, tessera_dense_report* report);

// ---- Eigenvalues, singular values and the polar form ----
// `values` is a real vector, also for a complex matrix, and every rank gets it. What is not wanted is null,
// which saves its work. `clusters` has an entry for each value: the position of the first of those that lie
// so close to it that only the span of their vectors is defined.

typedef struct tessera_eig_options {
  tessera_triangle triangle;  ///< The other one is not read. With 0, it is checked as for Cholesky.
  int64_t reserved[8];
} tessera_eig_options;

/// A = V diag(values) Vᴴ for a Hermitian A, with ascending values. Clusters need the vectors.
tessera_status tessera_eig(tessera_matrix* a, const tessera_eig_options* options, tessera_array values,
                           tessera_matrix** vectors, int64_t* clusters);

/// A V = B V diag(values) with Vᴴ B V = I, for a positive definite B.
tessera_status tessera_generalized_eig(tessera_matrix* a, tessera_matrix* b,
                                       const tessera_eig_options* options, tessera_array values,
                                       tessera_matrix** vectors, int64_t* clusters);

/// All values; `count` of them from number `first` on; the highest `count`; or those with low < value ≤ high.
typedef int tessera_part;
enum { TESSERA_PART_ALL = 451, TESSERA_PART_INDICES, TESSERA_PART_HIGHEST, TESSERA_PART_INTERVAL };

/// Members that the part does not use must be 0.
typedef struct tessera_selection {
  tessera_part part;
  int64_t first;
  int64_t count;
  double low;
  double high;
  int64_t reserved[4];
} tessera_selection;

/// Either problem, for a part of the spectrum. B is absent, a matrix, or Cholesky factors, which can serve
/// again. `values` has room for at least the selection's count, or without one for all. `found` gets their
/// number.
tessera_status tessera_eig_part(tessera_matrix* a, tessera_matrix* b, const tessera_factors* factors_of_b,
                                const tessera_selection* selection, const tessera_eig_options* options,
                                tessera_array values, int64_t* found, tessera_matrix** vectors,
                                int64_t* clusters);

typedef struct tessera_svd_options {
  bool full_u;  ///< Makes U square. Otherwise it has a column for each value.
  bool full_v;
  int64_t reserved[8];
} tessera_svd_options;

/// A = U diag(values) Vᴴ, with min(m, n) descending values.
tessera_status tessera_svd(tessera_matrix* a, const tessera_svd_options* options, tessera_array values,
                           tessera_matrix** u, tessera_matrix** v, int64_t* clusters);

/// The largest values, as many as `values` has room for, and their vectors.
tessera_status tessera_truncated_svd(tessera_matrix* a, tessera_array values, tessera_matrix** u,
                                     tessera_matrix** v, int64_t* clusters);

typedef struct tessera_polar_options {
  bool upper_triangular;  ///< Nothing below A's diagonal is read.
  /// With the flag, the relative size of the random perturbation that a singular A gets, in place of epsilon.
  bool has_perturbation;
  double perturbation;
  int64_t reserved[8];
} tessera_polar_options;

typedef struct tessera_polar_report {
  double residual;      ///< ‖A − U H‖ / ‖A‖ in the Frobenius norm; NaN without H.
  double norm;          ///< The Frobenius norm of A.
  double rcond;         ///< An estimate of A's smallest singular value over its largest.
  double perturbation;  ///< 0 if A got none.
  int iterations;
  int64_t reserved[7];
} tessera_polar_report;

/// A = U H for an m × n matrix with m ≥ n, where U has orthonormal columns and H is positive semidefinite.
tessera_status tessera_polar(tessera_matrix* a, const tessera_polar_options* options, tessera_matrix** u,
                             tessera_matrix** h, tessera_polar_report* report);

// ---- Structured matrices ----

/// A square matrix with displacement structure, in O(n) memory. It takes the precision of the arrays that it
/// is made from, which have the same values on every rank unless they are pieces.
typedef struct tessera_structured tessera_structured;

tessera_status tessera_toeplitz(const tessera_context* context, tessera_array column, tessera_array row,
                                tessera_structured** a);
tessera_status tessera_hermitian_toeplitz(const tessera_context* context, tessera_array column,
                                          tessera_structured** a);
tessera_status tessera_hankel(const tessera_context* context, tessera_array column, tessera_array last_row,
                              tessera_structured** a);

/// Toeplitz in m × m blocks, from its first m columns (n × m) and its first m rows (m × n).
tessera_status tessera_block_toeplitz(const tessera_context* context, tessera_array block_column,
                                      tessera_array block_row, tessera_structured** a);
tessera_status tessera_hermitian_block_toeplitz(const tessera_context* context, tessera_array block_column,
                                                tessera_structured** a);

/// The matrix whose determinant is the resultant of two polynomials, given leading coefficient first.
tessera_status tessera_sylvester(const tessera_context* context, tessera_array f, tessera_array g,
                                 tessera_structured** a);

/// The A with A − Z A Zᵀ = G Bᵀ, where Z shifts down by one row, and G and B are n × r.
tessera_status tessera_from_generators(const tessera_context* context, tessera_array g, tessera_array b,
                                       tessera_structured** a);

/// For an order n at which no rank should hold all values. Each passes its own rows, from `first_row` on, and
/// together they hold each row once. The first is Toeplitz in blocks as wide as the arrays, from the block
/// column and the transposed block row. Without that row, it is Hermitian.
tessera_status tessera_toeplitz_from_pieces(const tessera_context* context, int64_t n, int64_t first_row,
                                            tessera_array column, const tessera_array* row,
                                            tessera_structured** a);
tessera_status tessera_generators_from_pieces(const tessera_context* context, int64_t n, int64_t first_row,
                                              tessera_array g, tessera_array b, tessera_structured** a);

void tessera_structured_destroy(tessera_structured* a);

/// Not collective.
tessera_status tessera_structured_inquire(const tessera_structured* a, tessera_matrix_info* info);

/// All n² entries. A tile of 0 takes the context's.
tessera_status tessera_structured_dense(const tessera_structured* a, int64_t tile, tessera_matrix** dense);

/// The automatic method turns to the dense matrix where the structured ones fall short and it is small
/// enough.
typedef struct tessera_structured_options {
  tessera_method method;
  bool skip_check;   ///< Then there is no error estimate. The automatic method always checks.
  double tolerance;  ///< The error estimate at which the automatic method accepts a result.
  int64_t reserved[8];
} tessera_structured_options;

/// How a result was found, and how far to trust it.
typedef struct tessera_accuracy {
  tessera_method method;
  bool within_tolerance;
  bool singular;  ///< No method left a correct digit.
  double
      error_estimate;  ///< What the relative error of det, or of a solution, is below. NaN without the check.
  double residual;     ///< Of a solve: the largest ‖b − A x‖₂ / ‖b‖₂ of any column, with balanced rows.
  int64_t reserved[8];
} tessera_accuracy;

/// det A = sign · exp(log_abs). `sign` and `accuracy` may be null.
tessera_status tessera_structured_log_det(const tessera_structured* a,
                                          const tessera_structured_options* options, double* log_abs,
                                          tessera_scalar* sign, tessera_accuracy* accuracy);

/// B = A⁻¹ B. `accuracy` may be null.
tessera_status tessera_structured_solve(const tessera_structured* a,
                                        const tessera_structured_options* options, tessera_matrix* b,
                                        tessera_accuracy* accuracy);

/// A X, in O(n log n) a column.
tessera_status tessera_structured_multiply(const tessera_structured* a, const tessera_matrix* x,
                                           tessera_matrix** product);

/// The n entries of D in A = L D U; for a Hankel matrix, of A with its columns reversed.
tessera_status tessera_structured_schur_pivots(const tessera_structured* a, tessera_array pivots);

/// One elimination of a structured matrix, kept for many uses. It always has the check.
typedef struct tessera_structured_factors tessera_structured_factors;

tessera_status tessera_structured_factorize(const tessera_structured* a,
                                            const tessera_structured_options* options,
                                            tessera_structured_factors** factors);
void tessera_structured_factors_destroy(tessera_structured_factors* factors);

/// As for the matrix itself. The first is not collective.
tessera_status tessera_structured_factors_log_det(const tessera_structured_factors* factors, double* log_abs,
                                                  tessera_scalar* sign, tessera_accuracy* accuracy);
tessera_status tessera_structured_factors_solve(const tessera_structured_factors* factors, tessera_matrix* b,
                                                tessera_accuracy* accuracy);

/// The n diagonal entries of A⁻¹, and the trace of A⁻¹ S.
tessera_status tessera_structured_factors_inverse_diagonal(const tessera_structured_factors* factors,
                                                           tessera_array diagonal);
tessera_status tessera_structured_factors_trace_of_solution(const tessera_structured_factors* factors,
                                                            const tessera_structured* s,
                                                            tessera_scalar* trace);

/// X = L X and X = L⁻¹ X, for a definite A = L Lᴴ that is Toeplitz, in blocks or not.
tessera_status tessera_structured_factors_multiply_by_lower(const tessera_structured_factors* factors,
                                                            tessera_matrix* x);
tessera_status tessera_structured_factors_solve_with_lower(const tessera_structured_factors* factors,
                                                           tessera_matrix* x);

// NOLINTEND(modernize-*, readability-identifier-naming)
#ifdef __cplusplus
}
#endif
#endif
