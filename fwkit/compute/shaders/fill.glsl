// Flattens a filled path. Points are in pixels.

// Chords may stray this far because their ends are moved to keep the area: the error
// that remains is a third as large, and cancels along each chord.
const float FILL_TOLERANCE_PIXELS = 0.1;

void fill_cubic(vec2 p0, vec2 p1, vec2 p2, vec2 p3) {
    vec2 low = min(min(p0, p1), min(p2, p3));
    vec2 high = max(max(p0, p1), max(p2, p3));
    if (outside_region(low.y - 1.0, high.y + 1.0)) {
        return;
    }
    Cubic curve = make_cubic(p0, p1, p2, p3);
    float needed = steps_within(curve, FILL_TOLERANCE_PIXELS);
    if (needed < 0.4) {
        add_line(p0, p3);  // a sixth of the tolerance, as one chord has no point to move
        return;
    }
    int steps = max(whole_steps(needed), 2);
    float step_size = 1.0 / float(steps);

    // On average a chord lies step_size^2 / 12 times the acceleration inside the curve.
    // The curve's ends cannot move, so the points between them make up for those too.
    float outward = step_size / (12.0 * float(steps - 1));
    curve.c -= curve.a * (6.0 * outward);
    curve.start -= curve.b * (2.0 * outward);

    if (near_canvas(low) && near_canvas(high)) {
        // Nothing needs clipping, so each point is rounded once.
        ivec2 previous = to_q8(p0);
        for (int i = 1; i <= steps; i++) {
            ivec2 next = to_q8(i == steps ? p3 : point_on(curve, float(i) * step_size));
            store_line(previous, next);
            previous = next;
        }
        return;
    }
    vec2 previous = p0;
    for (int i = 1; i <= steps; i++) {
        vec2 next = i == steps ? p3 : point_on(curve, float(i) * step_size);
        add_line(previous, next);
        previous = next;
    }
}
