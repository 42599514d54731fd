++tally.count;
tally.count++;
