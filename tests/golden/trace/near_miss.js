// Wrapping a link of the chain would lose its short circuit, and the tag would lose its strings.
delete settings?.load().cache;
text.charCodeAt(0);
tag`raw`;
