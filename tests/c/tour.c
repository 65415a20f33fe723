#include <math.h>

#include "check.h"

static exempla_context *context;
static uint32_t order[36];

// The length of a tour, which must visit every city from city 0 on.
static double solve(exempla_cities cities) {
    double length;
    uint64_t visited = 0;
    OK(exempla_tour_solve(context, &cities, order, &length, &error));
    for (size_t at = 0; at < cities.count; at++) visited |= UINT64_C(1) << order[at];
    CHECK(order[0] == 0 && visited == (UINT64_C(1) << cities.count) - 1);
    return length;
}

static bool refuses(exempla_cities cities, const char *words) {
    double length;
    return exempla_tour_solve(context, &cities, order, &length, &error) > EXEMPLA_CANCELLED && strstr(error.message, words);
}

// Whether the tour along a route has this length, and these cities as digits.
static bool follows(exempla_cities cities, exempla_route route, double wanted, const char *digits) {
    double length;
    OK(exempla_tour_solve_route(context, &cities, &route, order, &length, &error));
    for (size_t at = 0; at < cities.count; at++) {
        if (order[at] != (uint32_t)(digits[at] - '0')) return false;
    }
    return fabs(length - wanted) < 1e-9;
}

static void routes(void) {
    exempla_cities line = {EXEMPLA_PLANE, 4, (double[]){1, 0, 7, 0, 0, 0, 3, 0}, NULL};
    CHECK(follows(line, (exempla_route){.is_open = true}, 7, "1302"));
    CHECK(follows(line, (exempla_route){.is_open = true, .has_start = true}, 8, "0231"));
    CHECK(follows(line, (exempla_route){.has_end = true}, 8, "1320"));
    CHECK(follows(line, (exempla_route){.has_start = true, .has_end = true, .end = 3}, 12, "0213"));

    exempla_cities whole = {EXEMPLA_MATRIX, 3, NULL, (int32_t[]){0, 9, 1, 2, 0, 9, 9, 3, 0}};
    exempla_cities real = {EXEMPLA_REAL_MATRIX, 3, (double[]){0, 9, 0.25, 0.5, 0, INFINITY, INFINITY, 1.5, 0}, NULL};
    CHECK(follows(whole, (exempla_route){0}, 6, "021"));
    CHECK(follows(real, (exempla_route){.has_start = true, .start = 1}, 2.25, "102"));

    double length;
    exempla_route route = {.has_start = true, .has_end = true, .end = 2};
    FAILS(exempla_tour_solve_route(context, &real, &route, order, &length, &error), EXEMPLA_NOT_FOUND, "2 to city 3");
    CHECK(order[0] == 1);
    route.end = 3;
    FAILS(exempla_tour_solve_route(context, &real, &route, order, &length, &error), EXEMPLA_BAD_INPUT, "index 3");
    route.has_end = false;
    FAILS(exempla_tour_solve_route(context, &real, &route, order, &length, &error), EXEMPLA_BAD_INPUT, "`has_end`");
}

void test_tour(void) {
    double grid[36][2];
    int32_t distances[] = {0, 9, 1, 1, 9, 0, 1, 1, 1, 1, 0, 9, 1, 1, 9, 0};
    for (size_t city = 0; city < COUNT(grid); city++) {
        grid[city][0] = (double)(city * 11 % 36 / 6) * 0.01;
        grid[city][1] = (double)(city * 11 % 6) * 0.01;
    }
    context = open_context((exempla_options){0});
    CHECK(fabs(solve((exempla_cities){EXEMPLA_PLANE, 36, *grid, NULL}) - 0.36) < 1e-6);
    CHECK(report_of(context).stop == EXEMPLA_STOP_FINISHED);
    CHECK(solve((exempla_cities){EXEMPLA_PLANE, 1, *grid, NULL}) < 1e-9);
    CHECK(fabs(solve((exempla_cities){EXEMPLA_SPACE, 2, (double[]){0, 0, 0, 2, 3, 6}, NULL}) - 14) < 1e-6);
    CHECK(fabs(solve((exempla_cities){EXEMPLA_EARTH, 4, (double[]){0, 0, 0, 180, 0, 90, 0, -90}, NULL}) - 40030) < 1);
    CHECK(fabs(solve((exempla_cities){EXEMPLA_MATRIX, 4, NULL, distances}) - 4) < 1e-9 && order[2] == 1);
    routes();

    OK(exempla_context_cancel(context));
    CHECK(solve((exempla_cities){EXEMPLA_PLANE, 36, *grid, NULL}) > 0.359);
    CHECK(report_of(context).stop == EXEMPLA_STOP_CANCELLED);

    grid[2][0] = NAN;
    CHECK(refuses((exempla_cities){EXEMPLA_REAL_MATRIX, 2, (double[]){0, -1, 1, 0}, NULL}, "city 1 to city 2"));
    CHECK(refuses((exempla_cities){EXEMPLA_PLANE, 36, *grid, NULL}, "city 3"));
    CHECK(refuses((exempla_cities){EXEMPLA_EARTH, 1, (double[]){91, 0}, NULL}, "latitude"));
    CHECK(refuses((exempla_cities){EXEMPLA_PLANE, 0, *grid, NULL}, "0 cities"));
    CHECK(refuses((exempla_cities){EXEMPLA_PLANE, 4, NULL, distances}, "`coordinates` is null"));
    CHECK(refuses((exempla_cities){5, 4, *grid, NULL}, "no map 5"));
    OK(exempla_context_free(context));
}
