var n = ;
