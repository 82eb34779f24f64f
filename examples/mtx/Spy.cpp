// SPDX-License-Identifier: MPL-2.0
#include "Spy.h"

#include <stb_easy_font.h>
#include <stb_image_write.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <new>

namespace mtx {
namespace {

constexpr int kPanelSize = 400;
constexpr int kMargin = 16;
constexpr int kPanelTop = 44;
constexpr int kImageHeight = kPanelTop + kPanelSize + kMargin;
constexpr std::uint8_t kBlack = 0;
constexpr std::uint8_t kFrameGrey = 200;
constexpr std::uint8_t kWhite = 255;

struct Canvas {
  int width;
  std::vector<std::uint8_t> pixels = std::vector<std::uint8_t>(static_cast<std::size_t>(width * kImageHeight), kWhite);

  void fillRectangle(int left, int top, int right, int bottom, std::uint8_t grey) {
    for (int y = top; y < bottom; ++y) std::fill_n(pixels.begin() + y * width + left, right - left, grey);
  }
};

/// A small number of grey levels compresses well, and the lightest level keeps a single entry visible.
std::uint8_t computeGreyLevel(int count, int maxCount) {
  constexpr int kStepCount = 4;
  constexpr int kGreyStep = 40;
  const double density = maxCount > 1 ? std::log(count) / std::log(maxCount) : 1;
  return static_cast<std::uint8_t>(kGreyStep * std::lround(kStepCount * (1 - density)));
}

void drawPattern(Canvas& canvas, int left, const SpyPanel& panel) {
  canvas.fillRectangle(left - 1, kPanelTop - 1, left + kPanelSize + 1, kPanelTop + kPanelSize + 1, kFrameGrey);
  canvas.fillRectangle(left, kPanelTop, left + kPanelSize, kPanelTop + kPanelSize, kWhite);
  if (panel.rows == 0) return;

  const int cellsPerSide = static_cast<int>(std::min<std::ptrdiff_t>(panel.rows, kPanelSize));
  const auto getCellIndex = [&](std::int64_t index) { return index * cellsPerSide / panel.rows; };
  std::vector<int> counts(static_cast<std::size_t>(cellsPerSide * cellsPerSide));
  for (std::ptrdiff_t row = 0; row < panel.rows; ++row) {
    int* rowCounts = counts.data() + getCellIndex(row) * cellsPerSide;
    for (int k = panel.rowStarts[row]; k < panel.rowStarts[row + 1]; ++k) ++rowCounts[getCellIndex(panel.columns[k])];
  }

  const int maxCount = *std::max_element(counts.begin(), counts.end());
  const auto getCellOffset = [&](int cell) { return cell * kPanelSize / cellsPerSide; };
  for (int y = 0; y < cellsPerSide; ++y) {
    for (int x = 0; x < cellsPerSide; ++x) {
      const int cell = y * cellsPerSide + x;
      const int count = counts[static_cast<std::size_t>(cell)];
      if (count == 0) continue;
      canvas.fillRectangle(left + getCellOffset(x), kPanelTop + getCellOffset(y), left + getCellOffset(x + 1),
                           kPanelTop + getCellOffset(y + 1), computeGreyLevel(count, maxCount));
    }
  }
}

void drawCaption(Canvas& canvas, int left, std::string caption) {
  // stb_easy_font gives each stroke as an axis-aligned rectangle, clockwise from its top left corner.
  struct Vertex {
    float x, y, z;
    std::uint32_t color;
  };
  std::vector<std::array<Vertex, 4>> strokes(16 * caption.size());
  const int strokeCount = stb_easy_font_print(0, 0, caption.data(), nullptr, strokes.data(),
                                              static_cast<int>(strokes.size() * sizeof(strokes[0])));
  strokes.resize(static_cast<std::size_t>(strokeCount));
  const auto toPixels = [](float coordinate) { return std::min(2 * static_cast<int>(coordinate), kPanelSize); };
  for (const auto& corners : strokes) {
    canvas.fillRectangle(left + toPixels(corners[0].x), kMargin + toPixels(corners[0].y), left + toPixels(corners[2].x),
                         kMargin + toPixels(corners[2].y), kBlack);
  }
}

}  // namespace

std::string renderSpyImage(const std::vector<SpyPanel>& panels) {
  Canvas canvas{kMargin + static_cast<int>(panels.size()) * (kPanelSize + kMargin)};
  int left = kMargin;
  for (const SpyPanel& panel : panels) {
    drawPattern(canvas, left, panel);
    drawCaption(canvas, left, panel.caption);
    left += kPanelSize + kMargin;
  }
  std::string png;
  const auto appendBytes = [](void* text, void* bytes, int size) {
    static_cast<std::string*>(text)->append(static_cast<const char*>(bytes), static_cast<std::size_t>(size));
  };
  if (stbi_write_png_to_func(appendBytes, &png, canvas.width, kImageHeight, 1, canvas.pixels.data(), 0) == 0) {
    throw std::bad_alloc();
  }
  return png;
}

}  // namespace mtx
