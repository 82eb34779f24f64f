// SPDX-License-Identifier: MPL-2.0

// Undoes HideMacros.h.
#pragma pop_macro("min")
#pragma pop_macro("max")
#pragma pop_macro("near")
#pragma pop_macro("far")
#pragma pop_macro("small")
#pragma pop_macro("emit")
#pragma pop_macro("signals")
#pragma pop_macro("slots")
#pragma pop_macro("None")
#pragma pop_macro("Status")
#pragma pop_macro("Complex")
#pragma pop_macro("Bool")
#pragma pop_macro("Always")
