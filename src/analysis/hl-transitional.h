/* TRANSITIONAL: lets callers leave out an argument that analysis has newly gained. Delete this
 * file, and its line in hl-context.h, once none does. */

#pragma once

/* clang-format off */
#define HL_CALL_2(f, a, b, ...) (f) (a, b)
#define HL_CALL_3(f, a, b, c, ...) (f) (a, b, c)
#define HL_CALL_4(f, a, b, c, d, ...) (f) (a, b, c, d)
#define HL_CALL_5(f, a, b, c, d, e, ...) (f) (a, b, c, d, e)
#define hl_call_tree_new(...) HL_CALL_3 (hl_call_tree_new, __VA_ARGS__, NULL, NULL)
#define hl_count_functions(...) HL_CALL_2 (hl_count_functions, __VA_ARGS__, NULL, NULL)
#define hl_count_lines(...) HL_CALL_3 (hl_count_lines, __VA_ARGS__, NULL, NULL)
#define hl_count_spread(...) HL_CALL_2 (hl_count_spread, __VA_ARGS__, NULL, NULL)
#define hl_lines_new(...) HL_CALL_4 (hl_lines_new, __VA_ARGS__, NULL, NULL)
#define hl_match_functions(...) HL_CALL_3 (hl_match_functions, __VA_ARGS__, NULL, NULL)
#define hl_matches_new(...) HL_CALL_3 (hl_matches_new, __VA_ARGS__, NULL, NULL)
#define hl_neighbourhood_new_around(...) HL_CALL_5 (hl_neighbourhood_new_around, __VA_ARGS__, NULL, NULL)
#define hl_neighbourhood_new_costliest(...) HL_CALL_3 (hl_neighbourhood_new_costliest, __VA_ARGS__, NULL, NULL)
#define hl_rank_functions(...) HL_CALL_5 (hl_rank_functions, __VA_ARGS__, NULL, NULL)
#define hl_rank_by_values(...) HL_CALL_5 (hl_rank_by_values, __VA_ARGS__, NULL, NULL)
#define hl_timeline_new(...) HL_CALL_2 (hl_timeline_new, __VA_ARGS__, NULL, NULL)
#define hl_mark_named_functions(...) HL_CALL_4 (hl_mark_named_functions, __VA_ARGS__, NULL, NULL)
#define hl_arc_flow_new(...) HL_CALL_3 (hl_arc_flow_new, __VA_ARGS__, NULL, NULL)
#define hl_rival_new(...) HL_CALL_4 (hl_rival_new, __VA_ARGS__, NULL, NULL)
#define hl_rank_costliest(...) HL_CALL_4 (hl_rank_costliest, __VA_ARGS__, NULL, NULL)
#define hl_find_functions(...) HL_CALL_3 (hl_find_functions, __VA_ARGS__, NULL, NULL)
#define HL_AFTER_2(a, b, c, ...) c
#define HL_AFTER_3(a, b, c, d, ...) d
#define HL_AFTER_4(a, b, c, d, e, ...) e
#define HL_SAME(...) (__VA_ARGS__)
#define HL_PAD_2(a, b) (a, NULL, b)
#define HL_PAD_3(a, b, c) (a, b, NULL, c)
#define hl_excerpt_new(...) (hl_excerpt_new) HL_AFTER_3 (__VA_ARGS__, HL_SAME, HL_PAD_2, 0) (__VA_ARGS__)
#define hl_excerpt_new_stacks(...) (hl_excerpt_new_stacks) HL_AFTER_4 (__VA_ARGS__, HL_SAME, HL_PAD_3, 0) (__VA_ARGS__)
#define hl_excerpt_new_arcs(...) (hl_excerpt_new_arcs) HL_AFTER_3 (__VA_ARGS__, HL_SAME, HL_PAD_2, 0) (__VA_ARGS__)
#define hl_listing_new(...) (hl_listing_new) HL_AFTER_4 (__VA_ARGS__, HL_SAME, HL_PAD_3, 0) (__VA_ARGS__)
#define HL_WITH_SETTINGS(call) ({ g_autoptr (HlContext) settings_ = hl_user_settings_load_context (NULL, NULL); call; })
#define HL_NEW_PARSE(...) (hl_formula_parse) (__VA_ARGS__)
#define HL_OLD_PARSE(a, b, c) HL_WITH_SETTINGS ((hl_formula_parse) (a, b, settings_, c))
#define hl_formula_parse(...) HL_AFTER_4 (__VA_ARGS__, HL_NEW_PARSE, HL_OLD_PARSE, 0) (__VA_ARGS__)
#define HL_NEW_LIST(...) (hl_formula_list_ratios) (__VA_ARGS__)
#define HL_OLD_LIST(a) HL_WITH_SETTINGS ((hl_formula_list_ratios) (a, settings_))
#define hl_formula_list_ratios(...) HL_AFTER_2 (__VA_ARGS__, HL_NEW_LIST, HL_OLD_LIST, 0) (__VA_ARGS__)
/* clang-format on */
