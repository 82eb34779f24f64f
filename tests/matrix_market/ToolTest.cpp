// SPDX-License-Identifier: MPL-2.0
// Runs the mtx program, whose path the build passes as MTX_PROGRAM.
#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <stb_image.h>
#include <sys/wait.h>
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <vector>

#include "Fixtures.h"
#include "support/matrix_market/Reader.h"

namespace {

using Complex = std::complex<double>;
using Dense = Eigen::MatrixXcd;
using FileNames = std::set<std::string>;

struct ProcessResult {
  int status;
  std::string standardOutput;
  std::string standardError;

  nlohmann::json parseJson() const { return nlohmann::json::parse(standardOutput); }
};

ProcessResult runProcess(std::vector<std::string> commandLine) {
  const TemporaryDirectory streamDirectory;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, streamDirectory.writeFile("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, streamDirectory.writeFile("err", "").c_str(), O_WRONLY, 0);
  std::vector<char*> argv(commandLine.size() + 1);
  for (std::size_t index = 0; index < commandLine.size(); ++index) argv[index] = commandLine[index].data();
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  REQUIRE(error == 0);
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, streamDirectory.readFile("out"),
          streamDirectory.readFile("err")};
}

ProcessResult runMtx(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), MTX_PROGRAM);
  return runProcess(arguments);
}

nlohmann::json runMtxJson(std::vector<std::string> arguments) {
  arguments.emplace_back("--json");
  const ProcessResult result = runMtx(arguments);
  REQUIRE_MESSAGE(result.status == 0, result.standardOutput, result.standardError);
  CHECK(result.standardError.empty());
  return result.parseJson();
}

void checkFails(const std::vector<std::string>& arguments, const std::string& cause, int status = 1) {
  const ProcessResult result = runMtx(arguments);
  CHECK(result.status == status);
  checkContains(result.standardError, cause);
}

Dense loadDense(const std::string& path) { return matrix_market::read<Complex>(path); }

/// A tridiagonal matrix of 100 rows, permuted so that adjacent indices differ by 37 modulo 100.
std::string makePermutedTridiagonal(const std::string& field, const char* subdiagonal, const char* diagonal,
                                    const char* superdiagonal) {
  std::string text = makeBanner("coordinate " + field + " general") + "100 100 298\n";
  for (int k = 0; k < 100; ++k) {
    const int row = k * 37 % 100 + 1;
    const int nextRow = (k + 1) * 37 % 100 + 1;
    text += fmt::format("{0} {0} {1}\n", row, diagonal);
    if (k < 99) text += fmt::format("{0} {1} {2}\n{1} {0} {3}\n", nextRow, row, subdiagonal, superdiagonal);
  }
  return text;
}

std::string makeLaplacianFile() { return makePermutedTridiagonal("real", "-1", "2", "-1"); }

/// Solves with a right-hand side of alternating entries, checks the written solution, and returns the method.
std::string solveAndCheck(const std::string& matrix, const std::string& field = "real", const char* entry = "3") {
  const TemporaryDirectory directory;
  const std::string A = directory.writeFile("A.mtx", matrix);
  const std::string x = directory.getPath("x.mtx");
  std::string rhs = makeBanner("array " + field + " general") + "100 1\n";
  for (int k = 0; k < 50; ++k) rhs += fmt::format("{0}\n-{0}\n", entry);
  const std::string b = directory.writeFile("b.mtx", rhs);
  const nlohmann::json result = runMtxJson({"solve", A, "--rhs", b, "--output", x});
  const double residual =
      (loadDense(b) - loadDense(A).lazyProduct(loadDense(x))).stableNorm() / loadDense(b).stableNorm();
  CHECK(residual <= 1e-8);
  CHECK(std::abs(result["residual"].get<double>() - residual) < 1e-12);
  return result["method"];
}

}  // namespace

TEST_CASE("mtx prints examples in its help and names invalid arguments") {
  checkContains(runMtx({"--help"}).standardOutput, "mtx solve A.mtx --rhs");
  checkFails({}, "subcommand", 2);
  checkFails({"solve", "A.mtx", "--tolerance", "nan"}, "--tolerance", 2);
}

TEST_CASE("mtx info reports the properties of the matrix") {
  const TemporaryDirectory directory;
  const std::string A =
      directory.writeFile("A.mtx", makeBanner("coordinate real general") + "4 4 3\n1 3 2\n3 1 2\n2 2 5\n");
  CHECK(runMtxJson({"info", A}) == nlohmann::json::parse(R"({
      "rows": 4, "columns": 4, "nonzeros": 3, "field": "real", "declared_symmetry": "general", "symmetry": "symmetric",
      "zero_diagonals": 3, "components": 3, "bandwidth": 2, "profile": 2, "colors": 2})"));
  checkContains(runMtx({"info", A}).standardOutput, "zero diagonals     3\n");

  const std::string rectangular =
      directory.writeFile("wide.mtx", makeBanner("coordinate pattern general") + "1 2 1\n1 2\n");
  CHECK(runMtxJson({"info", rectangular})["columns"] == 2);
  checkFails({"reorder", rectangular}, "must be square, but is 1 x 2");
  checkFails({"solve", rectangular}, "must be square");
}

TEST_CASE("mtx --json reports an error as one JSON object for any file name") {
  const TemporaryDirectory directory;
  const std::string A = directory.writeFile("\"\xFF.mtx", makeBanner("coordinate real general") + "1 1 1\n1 2 1\n");
  const ProcessResult result = runMtx({"info", A, "--json"});
  CHECK(result.status == 1);
  checkContains(result.standardError, A + ":3: the column index 2");
  checkContains(result.parseJson()["error"], ".mtx:3: the column index 2");
}

TEST_CASE("mtx reorder writes the permuted matrix and the permutation and the spy plot") {
  const TemporaryDirectory directory;
  const std::string A = directory.writeFile("A.mtx", makePermutedTridiagonal("complex", "0.1 1", "2 0", "-1e-30 3"));
  const std::string B = directory.getPath("B.mtx.gz");
  const std::string p = directory.getPath("p.mtx");
  const std::string spy = directory.getPath("spy.png");
  const nlohmann::json result = runMtxJson({"reorder", A, "-o", B, "-p", p, "--spy", spy});
  CHECK(result["rows"] == 100);
  CHECK(result["nonzeros"] == 298);
  CHECK(result["bandwidth_before"] == 63);
  CHECK(result["bandwidth_after"] == 1);
  CHECK(result["profile_after"] == 99);
  const Eigen::VectorXi newIndex = loadDense(p).real().cast<int>().array() - 1;
  CHECK(Dense(loadDense(B)(newIndex, newIndex)) == loadDense(A));
  CHECK(directory.readFile("B.mtx.gz").substr(0, 2) == "\x1F\x8B");

  int width = 0;
  int height = 0;
  int channels = 0;
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(stbi_load(spy.c_str(), &width, &height, &channels, 1),
                                                         stbi_image_free);
  REQUIRE(pixels.get() != nullptr);
  const auto isPixelSet = [&](int panel, int row, int col) {
    return pixels.get()[(46 + 4 * row) * width + 18 + 416 * panel + 4 * col] < 255;
  };
  CHECK((isPixelSet(0, 0, 37) && !isPixelSet(0, 0, 1) && !isPixelSet(1, 0, 37) && isPixelSet(1, 0, 1)));
}

TEST_CASE("mtx writes either all output files or none") {
  const TemporaryDirectory directory;
  const std::string A = directory.writeFile("A.mtx", makeLaplacianFile());
  const std::string existing = directory.writeFile("old", "kept");
  std::filesystem::create_symlink(A, directory.getPath("link"));
  checkFails({"reorder", A, "-o", existing, "--spy", directory.getPath("absent/spy.png")}, "No such file");
  checkFails({"reorder", A, "-o", existing, "-p", directory.getPath(".")}, "not a regular file");
  checkFails({"reorder", A, "-o", existing, "-p", directory.getPath("./old")}, "two outputs");
  checkFails({"reorder", A, "-o", directory.getPath("link")}, "it is an input");
  checkFails({"solve", A, "-b", existing, "-o", existing}, "it is an input");
  // A file size limit of 1024 bytes admits the permutation, but not the spy plot.
  CHECK(runProcess({"prlimit", "--fsize=1024", "--core=0", MTX_PROGRAM, "reorder", A, "-p", existing, "--spy",
                    directory.getPath("spy")})
            .status != 0);
  CHECK(directory.listFileNames() == FileNames{"A.mtx", "link", "old"});
  CHECK(directory.readFile("old") == "kept");
  CHECK(directory.readFile("A.mtx") == makeLaplacianFile());

  runMtxJson({"reorder", A, "-p", existing});
  CHECK(loadDense(existing).size() == 100);
  CHECK(directory.listFileNames() == FileNames{"A.mtx", "link", "old"});
}

TEST_CASE("mtx solve selects a method that matches the symmetry of the matrix") {
  const auto isHermitianMethod = [](const std::string& method) {
    return method.rfind("CG", 0) == 0 || method == "SupernodalLDLT";
  };
  CHECK(isHermitianMethod(solveAndCheck(makeLaplacianFile())));
  CHECK(isHermitianMethod(solveAndCheck(makeLaplacianFile(), "complex", "1 2")));
  CHECK(isHermitianMethod(solveAndCheck(makeLaplacianFile(), "real", "1e-200")));
  CHECK(isHermitianMethod(solveAndCheck(makePermutedTridiagonal("complex", "0 1", "3 0", "0 -1"))));
  CHECK(!isHermitianMethod(solveAndCheck(makePermutedTridiagonal("complex", "0 1", "3 0", "0 1"))));
  CHECK(!isHermitianMethod(solveAndCheck(makePermutedTridiagonal("real", "-1", "4", "-2"))));
  CHECK(solveAndCheck(makePermutedTridiagonal("real", "1", "0", "1")) == "SupernodalLDLT");
}

TEST_CASE("mtx solve accepts several right-hand sides and coordinates and modes and prints x") {
  const TemporaryDirectory directory;
  const auto writeArray = [&](const char* name, int rows, int cols) {
    std::string text = makeBanner("array real general") + fmt::format("{} {}\n", rows, cols);
    for (int k = 0; k < rows * cols; ++k) text += fmt::format("{}\n", k * k % 17);
    return directory.writeFile(name, text);
  };
  const std::string A = directory.writeFile("A.mtx", makeLaplacianFile());
  const std::string b = writeArray("b", 100, 3);
  const ProcessResult result = runMtx({"solve", A, "-b", b, "--coordinates", writeArray("xy", 50, 2), "--modes",
                                       writeArray("modes", 100, 1), "-o", "-"});
  CHECK(result.status == 0);
  checkContains(result.standardError, "solved");
  CHECK(loadDense(A)
            .lazyProduct(loadDense(directory.writeFile("x", result.standardOutput)))
            .isApprox(loadDense(b), 1e-8));
  checkFails({"solve", A, "--coordinates", writeArray("xy", 30, 2)}, "rows that divide 100");
  checkFails({"solve", A, "--modes", writeArray("modes", 30, 1)}, "the modes need 100 rows");
  checkFails({"solve", A, "--memory-limit", "1kB"}, "memory limit");
  checkFails({"reorder", A, "-o", "-", "-p", "-"}, "two outputs");
}

TEST_CASE("mtx solve reads the right-hand side of an AMGX file and warns of a missing final newline") {
  const TemporaryDirectory directory;
  const std::string A =
      directory.writeFile("A.mtx", makeBanner("coordinate real general") + "%%AMGX rhs\n2 2 2\n1 1 2\n2 2 4\n2\n6\n8");
  checkContains(runMtxJson({"solve", A, "-o", directory.getPath("x")})["notes"][0], "may be cut short");
  CHECK(loadDense(directory.getPath("x")).isApprox(Dense{{3}, {2}}));
  checkContains(runMtx({"info", A}).standardError, "may be cut short");
}

TEST_CASE("mtx solve uses SupernodalLU for an unsymmetric matrix with a zero diagonal") {
  std::string cycle = makeBanner("coordinate real general") + "100 100 100\n";
  for (int row = 0; row < 100; ++row) cycle += fmt::format("{} {} 1\n", row + 1, (row + 37) % 100 + 1);
  const TemporaryDirectory directory;
  const nlohmann::json result = runMtxJson({"solve", directory.writeFile("A.mtx", cycle), "--max-iterations", "2"});
  CHECK(result["method"] == "SupernodalLU");
  CHECK(result["residual"] < 1e-15);
}

TEST_CASE("mtx solve defaults to the right-hand side with the solution x[i] = (i + 1) / n") {
  const TemporaryDirectory directory;
  runMtxJson({"solve", directory.writeFile("A.mtx", makeLaplacianFile()), "--tolerance", "1e-12", "-o",
              directory.getPath("x.mtx")});
  CHECK(loadDense(directory.getPath("x.mtx")).real().isApprox(Eigen::VectorXd::LinSpaced(100, 0.01, 1), 1e-7));
}

TEST_CASE("mtx solve fails and writes no output if the system is not solved") {
  const TemporaryDirectory directory;
  const std::string A = directory.writeFile("A.mtx", makeBanner("array real symmetric") + "2 2\n1\n1\n1\n");
  const std::string b = directory.writeFile("b.mtx", makeBanner("array real general") + "2 1\n1\n2\n");
  checkFails({"solve", A, "-b", b, "-o", directory.getPath("x.mtx")}, "not solved");
  checkFails({"solve", A, "-b", directory.writeFile("b.mtx", makeLaplacianFile())},
             "need 2 rows, but the file is 100 x 100");
  CHECK(directory.listFileNames() == FileNames{"A.mtx", "b.mtx"});
  const std::string empty = directory.writeFile("A.mtx", makeBanner("coordinate real general") + "100 100 1\n1 1 1\n");
  directory.writeFile("b.mtx", makeBanner("coordinate real general") + "100 1 1\n2 1 1e-320\n");
  checkFails({"solve", empty, "-b", b, "--compare"}, "not solved");
  checkFails({"solve", directory.writeFile("A.mtx", makeBanner("array real general") + "1 1\nNaN\n")},
             "(1, 1) is not finite");
}

TEST_CASE("mtx solve --compare reports the fastest successful method") {
  const TemporaryDirectory directory;
  for (const std::string& matrix : {makeLaplacianFile(), makePermutedTridiagonal("real", "-1", "4", "-2")}) {
    const nlohmann::json result = runMtxJson({"solve", directory.writeFile("A.mtx", matrix), "--compare"});
    CHECK(result["attempts"].size() >= 7);
    // The quotes keep AutoSolver's own attempt, which names its method, from matching.
    const std::string attempts = result["attempts"].dump();
    checkContains(attempts, matrix == makeLaplacianFile() ? "\"SupernodalLDLT\"" : "\"SupernodalLU\"");
    checkContains(attempts, matrix == makeLaplacianFile() ? "\"SimplicialLDLT\"" : "\"SparseLU\"");
    for (const nlohmann::json& attempt : result["attempts"]) {
      if (attempt["outcome"] == "solved") CHECK(result["seconds"] <= attempt["seconds"]);
    }
    const std::string method = result["method"];
    checkContains(result["code"], method.substr(method.rfind(' ') + 1) + "<");
  }
}
