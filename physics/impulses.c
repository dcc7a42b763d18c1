#include "physics/impulses.h"

#include <string.h>

#include "base/vec.h"

// Of a row's own response. It makes redundant contacts share their load.
#define REGULARITY 1e-10

enum { MAX_FRICTION_ROUNDS = 30 };

// Solves the normal rows in `active` as equations, by Gaussian elimination, and gives the others 0.
static void solve_active(const ImpactProblem *problem, uint32_t active, const double *wanted,
                         double *x) {
    double matrix[MAX_IMPACT_POINTS][MAX_IMPACT_POINTS + 1];
    size_t points[MAX_IMPACT_POINTS], n = 0;
    for (; active; active &= active - 1)
        points[n++] = (size_t)__builtin_ctz(active);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++)
            matrix[i][j] =
                problem->response[2 * points[i]][2 * points[j]] * (i == j ? 1 + REGULARITY : 1);
        matrix[i][n] = wanted[points[i]];
    }
    for (size_t i = 0; i < n; i++) {
        for (size_t row = i + 1; row < n && matrix[i][i] > 0; row++) {
            double factor = matrix[row][i] / matrix[i][i];
            for (size_t j = i + 1; j <= n; j++)
                matrix[row][j] -= factor * matrix[i][j];
        }
    }
    memset(x, 0, problem->count * sizeof *x);
    for (size_t i = n; i-- > 0;) {
        double rest = matrix[i][n];
        for (size_t j = i + 1; j < n; j++)
            rest -= matrix[i][j] * x[points[j]];
        x[points[i]] = matrix[i][i] > 0 ? rest / matrix[i][i] : 0;
    }
}

// The first point that pulls, or that is left out and still closes; else `count`.
static size_t first_wrong(const ImpactProblem *problem, uint32_t active, const double *wanted,
                          const double *x) {
    for (size_t i = 0; i < problem->count; i++) {
        double lack = wanted[i];
        for (size_t j = 0; j < problem->count; j++)
            lack -= problem->response[2 * i][2 * j] * x[j];
        if (active >> i & 1 ? x[i] < 0 : lack > 1e-10)
            return i;
    }
    return problem->count;
}

// The normal impulses that go with the tangent ones: a linear complementarity problem, solved by
// Murty's pivoting. Unlike iteration, that is exact at any ratio of masses.
static void solve_normals(const ImpactProblem *problem, const double *speeds, double *impulses) {
    double wanted[MAX_IMPACT_POINTS], x[MAX_IMPACT_POINTS];
    uint32_t active = 0;
    for (size_t i = 0; i < problem->count; i++) {
        wanted[i] = problem->least[i] - speeds[2 * i];
        for (size_t j = 0; j < problem->count; j++)
            wanted[i] -= problem->response[2 * i][2 * j + 1] * impulses[2 * j + 1];
        active |= (uint32_t)(impulses[2 * i] > 0 || wanted[i] > 0) << i;
    }
    solve_active(problem, active, wanted, x);
    for (size_t pivots = 8 + 4 * (size_t)problem->count, wrong;
         pivots && (wrong = first_wrong(problem, active, wanted, x)) < problem->count; pivots--) {
        active ^= 1U << wrong;
        solve_active(problem, active, wanted, x);
    }
    for (size_t i = 0; i < problem->count; i++)
        impulses[2 * i] = greater(x[i], 0);
}

static double speed_after(const ImpactProblem *problem, const double *speeds,
                          const double *impulses, size_t row) {
    double speed = speeds[row];
    for (size_t j = 0; j < 2 * (size_t)problem->count; j++)
        speed += problem->response[row][j] * impulses[j];
    return speed;
}

// Normals and friction in turn, until they agree. `given` are normal impulses that `speeds` already
// include, and which add to the friction's limit.
static void solve_phase(const ImpactProblem *problem, const double *speeds, const double *given,
                        double *impulses) {
    memset(impulses, 0, MAX_IMPACT_ROWS * sizeof *impulses);
    solve_normals(problem, speeds, impulses);
    for (int round = 0; round < MAX_FRICTION_ROUNDS; round++) {
        double change = 0;
        for (size_t i = 0, row = 1; i < problem->count; i++, row += 2) {
            double own = problem->response[row][row], old = impulses[row],
                   limit = problem->friction[i] * (impulses[2 * i] + given[2 * i]);
            if (own > 0)
                impulses[row] =
                    clamp(old - speed_after(problem, speeds, impulses, row) / own, -limit, limit);
            change = greater(change, fabs(impulses[row] - old) * own);
        }
        if (change < 1e-7)
            return;
        solve_normals(problem, speeds, impulses);
    }
}

void impulses_stop(const ImpactProblem *problem, double impulses[MAX_IMPACT_ROWS]) {
    memset(impulses, 0, MAX_IMPACT_ROWS * sizeof *impulses);
    solve_normals(problem, problem->speeds, impulses);
}

// The share of the expansion that the energy lost in compression can pay for. The change of energy
// is Σ λ × the mean of the speeds before and after, and so is quadratic in that share.
static double affordable(const ImpactProblem *problem, const double *compression,
                         const double *expansion) {
    static const double still[MAX_IMPACT_ROWS] = {0};
    double lost = 0, linear = 0, quadratic = 0;
    for (size_t row = 0; row < 2 * (size_t)problem->count; row++) {
        double between = speed_after(problem, problem->speeds, compression, row);
        lost -= compression[row] * (problem->speeds[row] + between) / 2;
        linear += expansion[row] * between;
        quadratic += expansion[row] * speed_after(problem, still, expansion, row) / 2;
    }
    if (linear + quadratic <= lost || !(quadratic > 0))
        return 1;
    return clamp(
        (sqrt(square(linear) + 4 * quadratic * greater(lost, 0)) - linear) / (2 * quadratic), 0, 1);
}

// In compression the impulses stop every approach. In expansion each point gives `bounce` times its
// impulse again. For one point without friction that is Newton's law.
void impulses_solve(const ImpactProblem *problem, double impulses[MAX_IMPACT_ROWS]) {
    size_t rows = 2 * (size_t)problem->count;
    double rebound[MAX_IMPACT_ROWS] = {0}, speeds[MAX_IMPACT_ROWS] = {0},
           expansion[MAX_IMPACT_ROWS], total = 0;
    solve_phase(problem, problem->speeds, rebound, impulses);
    for (size_t i = 0; i < problem->count; i++)
        total += rebound[2 * i] = problem->bounce[i] * impulses[2 * i];
    if (total == 0)
        return;
    for (size_t row = 0; row < rows; row++)
        expansion[row] = impulses[row] + rebound[row];
    for (size_t row = 0; row < rows; row++)
        speeds[row] = speed_after(problem, problem->speeds, expansion, row);
    solve_phase(problem, speeds, rebound, expansion);
    for (size_t row = 0; row < rows; row++)
        expansion[row] += rebound[row];
    double share = affordable(problem, impulses, expansion);
    for (size_t row = 0; row < rows; row++)
        impulses[row] += share * expansion[row];
}
