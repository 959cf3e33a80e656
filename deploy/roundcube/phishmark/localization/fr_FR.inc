<?php

$labels = [
    'high' => 'Ce message est probablement une tentative d’hameçonnage.',
    'medium' => 'Ce message pourrait être une tentative d’hameçonnage.',
    'unscored' => 'Le contrôle anti-hameçonnage de ce message n’a pas pu être effectué.',
    'help' => 'En savoir plus sur $host',
];
