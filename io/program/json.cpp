#include "io/program/json.hpp"

#include <nlohmann/json.hpp>

namespace tessera::io {

struct Json::Value {
  nlohmann::ordered_json json;
};

Json::Json() : value_(std::make_unique<Value>()) {}
Json::Json(bool value) : Json() { value_->json = value; }
Json::Json(Index value) : Json() { value_->json = value; }
Json::Json(double value) : Json() { value_->json = value; }
Json::Json(std::string_view value) : Json() { value_->json = value; }
Json::Json(const Json& other) : Json() { *this = other; }
Json::~Json() = default;

Json& Json::operator=(const Json& other) {
  if (this != &other) value_->json = other.value_->json;
  return *this;
}

Json Json::array() {
  Json result;
  result.value_->json = nlohmann::ordered_json::array();
  return result;
}

Json& Json::push(const Json& element) {
  value_->json.push_back(element.value_->json);
  return *this;
}

Json& Json::set(std::string_view key, const Json& member) {
  value_->json[std::string(key)] = member.value_->json;
  return *this;
}

std::string Json::dump() const {
  // Messages quote files, whose bytes need not be UTF-8.
  return value_->json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace tessera::io
