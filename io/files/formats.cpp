// The formats that a file's first bytes give away: those that are read, and those that are refused by name.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "io/files/gzip.hpp"
#include "io/files/reader.hpp"

namespace tessera::io {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view start;
  std::string_view within;  // the first bytes, in lower case
  std::unique_ptr<Reader> (*open)(const Input&) = nullptr;
  std::string_view name{};
  std::string_view way_on{};
};

constexpr Signature refused(std::string_view start, std::string_view name, std::string_view way_on,
                            std::string_view within = "") {
  return {start, within, nullptr, name, way_on};
}

constexpr std::string_view gzip_magic = "\x1f\x8b";
constexpr std::string_view zip_magic = "PK\3\4";
constexpr std::string_view from_matlab =
    "write the matrix with writematrix(full(A), 'a.csv') or `save -ascii -double`, or with scipy.io.loadmat "
    "and numpy.save";
constexpr std::string_view from_sheet = "save the sheet as CSV";
constexpr std::string_view from_python = "load the matrix in Python, and write it with numpy.save";
constexpr std::string_view from_r = "write the matrix with write.csv";
constexpr std::string_view recode = "save it as CSV in UTF-8";

// The first that matches counts.
constexpr auto signatures = std::to_array<Signature>({
    {npy_magic, "", open_npy},
    refused("MATLAB ", "a MATLAB .mat file", from_matlab, " mat-file"),
    refused("Octave-1-", "Octave's binary format", "write the matrix with `save -ascii -double`"),
    refused("\x89HDF\r\n", "an HDF5 file", "load the dataset with h5py, and write it with numpy.save"),
    refused("CDF\1", "a netCDF file", from_python),
    refused("CDF\2", "a netCDF file", from_python),
    refused(zip_magic, "a NumPy .npz archive",
            "unzip it for its .npy files; write a sparse matrix with scipy.io.mmwrite", ".npy"),
    refused(zip_magic, "an OpenDocument spreadsheet (.ods)", from_sheet, "opendocument"),
    refused(zip_magic, "an Excel workbook (.xlsx)", from_sheet, "[content_types].xml"),
    refused(zip_magic, "an Excel workbook (.xlsx)", from_sheet, "xl/"),
    refused(zip_magic, "an Excel workbook (.xlsx)", from_sheet, "docprops/"),
    refused(zip_magic, "a zip archive", "unzip it"),
    refused("\xd0\xcf\x11\xe0", "an Excel workbook (.xls)", from_sheet),
    refused("", "a tar archive", "take the matrix out with `tar xf`", "\0ustar"sv),
    refused(gzip_magic, "compressed twice with gzip", "unpack it with gunzip"),
    refused("BZh", "compressed with bzip2", "unpack it with bunzip2", "1ay&sy"),
    refused("\xfd\x37zXZ", "compressed with xz", "unpack it with unxz"),
    refused("\x28\xb5\x2f\xfd", "compressed with Zstandard", "unpack it with unzstd"),
    refused("PAR1\x15", "a Parquet file", from_python),
    refused("ARROW1\0"sv, "an Arrow or Feather file", from_python),
    refused("\x80", "a Python pickle", from_python, "numpy"),
    refused("X\n\0\0"sv, "an R .rds file", from_r),
    refused("RDX", "an R .RData file", from_r, "\nx\n\0"sv),
    refused("\xff\xfe", "UTF-16, not UTF-8 text", recode),
    refused("\xfe\xff", "UTF-16, not UTF-8 text", recode),
    // These count even below a title: read as plain text, their entries would make another matrix.
    {"", "%matrixmarket", open_market},
    {"", "# type: ", open_octave},
});

std::string first_bytes(std::istream& stream) {
  std::string bytes(std::size_t{1} << 14U, '\0');
  stream.clear();
  stream.seekg(0).read(bytes.data(), std::ssize(bytes));
  bytes.resize(static_cast<std::size_t>(stream.gcount()));
  stream.clear();
  return bytes;
}

std::unique_ptr<Reader> open_unpacked(std::istream& stream, const std::string& file, const TextHints& hints) {
  const std::string start = first_bytes(stream);
  const std::string lower_start = lower_case(start);
  const auto* const found = std::ranges::find_if(signatures, [&](const Signature& signature) {
    return start.starts_with(signature.start) && lower_start.find(signature.within) != std::string::npos;
  });
  if (found != signatures.end() && found->open == nullptr) {
    throw Error(ErrorKind::invalid_input, fmt::format("{}: this is {}, which tessera does not read; {}", file,
                                                      found->name, found->way_on));
  }
  const Input input{stream, file, stream.seekg(0, std::ios::end).tellg(), hints};
  if (found != signatures.end()) return found->open(input);
  // A name promises a signature, and the format's own reader says what is missing.
  std::string name = lower_case(file);
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  if (name.ends_with(".npy")) return open_npy(input);
  return name.ends_with(".mtx") ? open_market(input) : open_text(input);
}

}  // namespace

std::unique_ptr<Reader> open_reader(std::istream& stream, const std::string& file, const TextHints& hints) {
  if (!first_bytes(stream).starts_with(gzip_magic)) return open_unpacked(stream, file, hints);
  auto unpacked = unpack_gzip(stream, file);
  auto reader = open_unpacked(*unpacked, file, hints);
  reader->unpacked_ = std::move(unpacked);
  return reader;
}

}  // namespace tessera::io
