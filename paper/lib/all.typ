#import "claims.typ": above, below, chance, descending, fails, met, missed, passes, spans, supports
#import "layout.typ": article, findings, heading-of, plot, proof, proposition, reading, result, rows, unwritten, verdict
#import "numbers.typ": ci, cited, claims-that, field, fixed, measured, num, original-claims, outcome, pct, pctci, planned, standing
