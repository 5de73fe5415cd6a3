#include "tessera/files.hpp"

#include <fmt/core.h>

#include <complex>
#include <cstdio>
#include <map>

#include "io/files/matrix_file.hpp"
#include "io/files/writer.hpp"

namespace tessera {
namespace {

void require_same_request(const Context& context, const std::string& request) {
  const auto digest = static_cast<Index>(std::hash<std::string>{}(request) / 2);
  if (context.least_over_ranks(digest) != -context.least_over_ranks(-digest))
    throw Error(ErrorKind::invalid_argument, "the ranks disagree on the file, or on what to do with it");
}

io::MatrixFile open_file(const Context& context, const std::filesystem::path& path,
                         const LoadOptions& options) {
  require_same_request(
      context,
      fmt::format("load {} {}", options.triangle ? static_cast<int>(*options.triangle) : -1, path.string()));
  if (options.decimal_mark.value_or('.') != '.' && options.decimal_mark != ',')
    throw Error(ErrorKind::invalid_argument, "the decimal mark must be a point or a comma");
  const auto warn = [listener = options.warn](const std::string& warning) {
    try {
      listener ? listener(warning) : fmt::print(stderr, "tessera: warning: {}\n", warning);
    } catch (const std::exception& error) {
      throw Error(ErrorKind::callback, error.what());  // so that it reaches all ranks
    }
  };
  return {context, path.string(), {options.labels, options.decimal_mark}, warn};
}

}  // namespace

FileInfo file_info(const Context& context, const std::filesystem::path& path, const LoadOptions& options) {
  const io::Header header = open_file(context, path, options).header();
  return {header.rows, header.cols, header.complex};
}

template <Scalar T>
Matrix<T> load(const Context& context, const std::filesystem::path& path, const LoadOptions& options) {
  return open_file(context, path, options).read<T>(options.triangle);
}

template <Scalar T>
void save(const std::filesystem::path& path, const Matrix<T>& a) {
  require_same_request(a.context(), "save " + path.string());
  const std::map<std::string, io::Format> formats{
      {".npy", io::Format::npy}, {".mtx", io::Format::mtx}, {".csv", io::Format::csv}};
  const auto format = formats.find(io::lower_case(path.extension().string()));
  if (format == formats.end())
    throw Error(ErrorKind::invalid_argument,
                fmt::format("the name {} must end in .npy, .mtx or .csv", path.string()));
  io::OutputFile file(a.context(), path, io::Ownership::users);
  io::write_matrix(file, format->second, a);
  file.commit();
}

template decltype(load<float>) load<float>;
template decltype(load<double>) load<double>;
template decltype(load<std::complex<float>>) load<std::complex<float>>;
template decltype(load<std::complex<double>>) load<std::complex<double>>;
template decltype(save<float>) save<float>;
template decltype(save<double>) save<double>;
template decltype(save<std::complex<float>>) save<std::complex<float>>;
template decltype(save<std::complex<double>>) save<std::complex<double>>;

}  // namespace tessera
